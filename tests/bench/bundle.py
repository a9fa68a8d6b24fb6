"""Export and import at two sizes: ten times the records may take at most twelve times as long.

    python -m tests.bench.bundle [--records 10000] [--rounds 3]

Each figure is the installed command, from start to exit. The bundle goes to a recipient: a
passphrase adds a few seconds whatever the size, which would flatter the ratio. The sizes
alternate and the median counts, since a machine's speed drifts by more than the margin.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.bench.corpus import batches
from tests.support.bundles import IDENTITY, RECIPIENT
from tests.support.vaults import MEMVAULT, RunningVault

MOST_GROWTH = 12


def made_up(count):
    """Nine turns to each fact, as in a vault that hooks have filled."""
    chance = random.Random(5)
    words = [
        "".join(chance.choices("aeioubdgklmnrst", k=chance.randint(3, 9))) for _ in range(5000)
    ]
    for number in range(count):
        text = " ".join(chance.choices(words, k=20)).capitalize()
        if number % 10:
            yield {
                "text": text,
                "kind": "turn",
                "speaker": "Ash",
                "conversation": f"c{number // 25}",
            }
        else:
            yield {"text": text, "key": f"k{number % (count // 2)}", "tags": ["bench"]}


def timed(vault, *arguments):
    began = time.perf_counter()
    printed = subprocess.check_output([MEMVAULT, *arguments, "--json"], env=vault.environment)
    return time.perf_counter() - began, json.loads(printed)


def measure(folder, count):
    bundle, key = folder / "bundle.age", folder / "key.txt"
    with RunningVault(folder / "source") as source:
        key.write_text(str(IDENTITY))
        for batch in batches(list(made_up(count))):
            source.as_owner("bench").remember_many(batch)
        took, result = timed(source, "export", bundle, "--recipient", RECIPIENT)
    assert result["records"] == count
    seconds = {"export": took}
    for name, options in (("import --own", ["--own"]), ("import", [])):
        with RunningVault(folder / f"target{len(options)}") as target:
            seconds[name], result = timed(
                target, "import", bundle, "--identity", key, "-y", *options
            )
        assert result["added"] == count
    print(f"{count:,} records make a bundle of {bundle.stat().st_size / 1e6:.0f} MB", flush=True)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=10_000, help="the smaller size")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    few, many = arguments.records, 10 * arguments.records
    runs = {few: [], many: []}
    for count in [few, many] * arguments.rounds:
        with tempfile.TemporaryDirectory() as folder:
            runs[count].append(measure(Path(folder), count))
    small, large = (
        {name: statistics.median(run[name] for run in each) for name in each[0]}
        for each in runs.values()
    )
    print(f"{'':14}{few:>10,}{many:>10,}  ratio (at most {MOST_GROWTH}), and by round")
    for name in small:
        medians = f"{small[name]:9.1f}s{large[name]:9.1f}s{large[name] / small[name]:7.1f}"
        by_round = (b[name] / a[name] for a, b in zip(*runs.values(), strict=True))
        print(f"{name:14}{medians}   {', '.join(f'{each:.1f}' for each in by_round)}")
    return any(large[name] > MOST_GROWTH * small[name] for name in small)


if __name__ == "__main__":
    sys.exit(main())
