"""A first sync at two sizes, how long a change takes to arrive, and what idling costs.

    python -m tests.bench.sync [--records 10000]

Targets: ten times the records take at most twelve times as long, and a change reaches a second
vault on the same folder within 2 seconds. The first sync is timed from call to answer.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.bench.bundle import MOST_GROWTH, made_up
from tests.bench.corpus import batches
from tests.support.vaults import RunningVault, wait_for
from vault.model.errors import VaultError

MOST_DELAY = 2
CHANGES = 20
IDLE_SECONDS = 20


def timed(call, *arguments, **options):
    began = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - began, result


def has(vault, record_id):
    try:
        return vault.owner.call("get", id=record_id)
    except VaultError:
        return None


def delay_of_a_change(source, target, number):
    made = source.owner.remember(f"Change number {number}")["id"]
    return timed(wait_for, lambda: has(target, made))[0]


def idle_share(vault):
    """Of one core."""
    daemon = psutil.Process(vault.process.pid)
    daemon.cpu_percent()
    return daemon.cpu_percent(IDLE_SECONDS)


def measure(root, count):
    folder = root / "shared"
    with RunningVault(root / "a") as a, RunningVault(root / "b") as b:
        for batch in batches(list(made_up(count))):
            a.as_owner("bench").remember_many(batch)
        publish, started = timed(a.owner.call, "sync.init", folder=str(folder))
        join, joined = timed(b.owner.call, "sync.join", folder=str(folder), code=started["code"])
        assert joined["added"] == count
        delays = [delay_of_a_change(a, b, number) for number in range(CHANGES)]
        idle = idle_share(b)
        sizes = [each.stat().st_size for each in folder.iterdir()]
    print(
        f"{count:,} records: {len(sizes)} files of {sum(sizes) / 1e6:.0f} MB in all; a change "
        f"arrives in {statistics.median(delays):.2f} s (median), {max(delays):.2f} s at worst; "
        f"idle, the daemon uses {idle:.1f}% of a core",
        flush=True,
    )
    return {"sync init": publish, "sync join": join}, max(delays)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=10_000, help="the smaller size")
    few = parser.parse_args().records
    with tempfile.TemporaryDirectory() as root:
        times, delays = zip(*(measure(Path(root, str(n)), n) for n in (few, 10 * few)), strict=True)
    ratios = {name: times[1][name] / times[0][name] for name in times[0]}
    for name, ratio in ratios.items():
        print(
            f"{name}: {times[0][name]:.1f} s, then {times[1][name]:.1f} s: "
            f"{ratio:.1f} times (at most {MOST_GROWTH})"
        )
    return max(ratios.values()) > MOST_GROWTH or max(delays) > MOST_DELAY


if __name__ == "__main__":
    sys.exit(main())
