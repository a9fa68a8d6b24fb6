"""The published JSON Schemas. `python -m tests.support.schemas` writes them afresh."""

import json
from pathlib import Path

from sync.bundle.contents import SCHEMAS, VERSION

FOLDER = Path(__file__).parents[2] / "assets" / "schemas"


def generated_schema(name):
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": f"urn:memvault:{VERSION}:{name}",
        **SCHEMAS[name].model_json_schema(),
    }


def published_schema(name):
    return json.loads((FOLDER / f"{name}.schema.json").read_text())


if __name__ == "__main__":
    for each in SCHEMAS:
        text = json.dumps(generated_schema(each), indent=2)
        (FOLDER / f"{each}.schema.json").write_text(text + "\n")
