"""Misses and false alarms of the screen for secrets.

    python -m tests.bench.secrets [--show]

The set was written without sight of the patterns. Its even rows were then used to mend them, and
its odd rows are held out. `--show` prints the mistakes among the even rows.
"""

import json
import sys
from pathlib import Path

from vault.model.secrets import mask_secrets

LIMIT = 0.05
DATA = json.loads((Path(__file__).with_name("data") / "secrets.json").read_text("utf-8"))


def misses(rows):
    """A secret counts as missed if any eight characters of it in a row are left."""
    missed = []
    for row in rows:
        value = "".join(row["value"])
        text = row["text"].replace("{}", value, 1)
        masked = mask_secrets(text)
        pieces = {value[at : at + 8] for at in range(max(1, len(value) - 7))}
        if any(piece in masked and piece not in row["text"] for piece in pieces):
            missed.append(masked)
    return missed


def false_alarms(texts):
    return [masked for text in texts if (masked := mask_secrets(text)) != text]


def main():
    is_over = False
    for name, find, rows in (
        ("missed", misses, DATA["secrets"]),
        ("false alarms", false_alarms, DATA["harmless"]),
    ):
        tuned, held_out = find(rows[::2]), find(rows[1::2])
        half = len(rows) // 2
        print(f"{name}: {len(tuned)} of {half} tuned on, {len(held_out)} of {half} held out")
        is_over |= len(held_out) > LIMIT * half
        if "--show" in sys.argv:
            print(*(f"  {text!r}" for text in tuned), sep="\n")
    sys.exit(is_over)


if __name__ == "__main__":
    main()
