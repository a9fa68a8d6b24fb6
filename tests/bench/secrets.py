"""Misses and false alarms of the screen for secrets.

    python -m tests.bench.secrets [--show]

Both sets were written without sight of the patterns. One was then used to mend them, and the other
is held out. `--show` prints the mistakes in the first.
"""

import json
import sys
from pathlib import Path

from vault.model.secrets import mask_secrets

LIMIT = 0.05
DATA, HELD_OUT = (
    json.loads((Path(__file__).with_name("data") / name).read_text("utf-8"))
    for name in ("secrets.json", "secrets-held-out.json")
)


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
        ("missed", misses, "secrets"),
        ("false alarms", false_alarms, "harmless"),
    ):
        tuned, held_out = find(DATA[rows]), find(HELD_OUT[rows])
        print(
            f"{name}: {len(tuned)} of {len(DATA[rows])} tuned on, "
            f"{len(held_out)} of {len(HELD_OUT[rows])} held out"
        )
        is_over |= len(held_out) > LIMIT * len(HELD_OUT[rows])
        if "--show" in sys.argv:
            print(*(f"  {text!r}" for text in tuned), sep="\n")
    sys.exit(is_over)


if __name__ == "__main__":
    main()
