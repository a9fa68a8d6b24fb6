"""`kill -9` the daemon at random moments: python -m tests.bench.kills [ROUNDS] [SEED]"""

import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from tests.faults.kills import WORK, Victim

# `check` reads the whole ledger in every round, so each vault serves only so many.
ROUNDS_FOR_A_VAULT = 24


def main(rounds=1000, seed=0):
    tally = Counter()
    for first in range(0, rounds, ROUNDS_FOR_A_VAULT):
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(Victim(Path(folder), seed + first)) as victim,
        ):
            for _ in range(min(ROUNDS_FOR_A_VAULT, rounds - first)):
                victim.survive(victim.dice.choice(WORK))
            tally += victim.tally
        print(f"{sum(tally[work] for work in WORK)} rounds", file=sys.stderr)
    print(f"{rounds} rounds: nothing acknowledged was lost or undone, and every check passed.")
    for name, total in tally.items():
        print(f"{name:<26}{total:>8,}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
