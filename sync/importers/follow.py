"""The process that reads followed memory files for `daemon.following`, over its pipes."""

import json
import sys
from pathlib import Path

from sync.importers import run
from sync.importers.items import Item
from sync.importers.offers import offer_of
from sync.importers.scan import Scan
from vault.model.errors import VaultError
from vault.server.owner_client import OwnerClient


def main(home: str) -> None:
    request = json.load(sys.stdin)
    digests, problems, changed = [], [], []
    for path in map(Path, request["files"]):
        try:
            findings = list(Scan(path))
        except VaultError as error:
            problems.append(f"A followed file in {path.parent} was not read: {error.message}")
            continue
        digests += [offer_of(item)["digest"] for item in findings if isinstance(item, Item)]
        changed += [path] if str(path) in request["changed"] else []
    with OwnerClient(home, start=False) as client:
        run.run(client, changed, run.Options(), import_id=request["id"])
    json.dump({"digests": digests, "problems": problems}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
