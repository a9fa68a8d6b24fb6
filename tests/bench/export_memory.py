"""Extra memory for `export` and `backup now`: at most 1.5 times as much for ten times the records.

    python -m tests.bench.export_memory [--records 10000]

Extra is the daemon's peak resident size above its size at rest, plus the command's peak above that
of `memvault status`. Each is measured on a new daemon. The export goes to a recipient: a passphrase
adds 256 MB at any size, which would flatter the ratio.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.bench.bundle import made_up
from tests.bench.corpus import batches
from tests.support.bundles import RECIPIENT
from tests.support.vaults import MEMVAULT, RunningVault

MOST_GROWTH = 1.5
_SETTLE_SECONDS = 8
"""Until the index is loaded and the first housekeeping is over."""


def peaks(vault, *arguments):
    """The largest resident sizes, in MB, of the command and of the daemon while it runs."""
    daemon, most = psutil.Process(vault.process.pid), [0, 0]
    command = psutil.Popen([MEMVAULT, *arguments], env=vault.environment, stdout=subprocess.DEVNULL)
    time.sleep(0.05)  # Before its `exec`, it has this process's size.
    while command.poll() is None:
        with suppress(psutil.NoSuchProcess):
            most = [
                max(a, b.memory_info().rss / 1e6)
                for a, b in zip(most, (command, daemon), strict=True)
            ]
        time.sleep(0.01)
    assert command.returncode == 0
    return most


def extra_memory(count):
    """In MB, by command."""
    with tempfile.TemporaryDirectory() as folder, RunningVault(Path(folder)) as vault:
        for batch in batches(list(made_up(count))):
            vault.as_owner("bench").remember_many(batch)
        commands = {
            "export": ("export", f"{folder}/bundle.age", "--recipient", RECIPIENT),
            "backup": ("backup", "now"),
        }
        extra = {}
        for name, arguments in commands.items():
            vault.restart()
            time.sleep(_SETTLE_SECONDS)
            at_rest = peaks(vault, "status", "--json")
            if name == "backup":
                vault.as_owner().call("backup.set", folder=f"{folder}/backups")
            extra[name] = sum(peaks(vault, *arguments)) - sum(at_rest)
        assert vault.as_owner().call("backup.status")["items"][0]["records"] == count
    return extra


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=10_000, help="the smaller size")
    few = parser.parse_args().records
    small, large = extra_memory(few), extra_memory(10 * few)
    print(f"{'':8}{few:>10,}{10 * few:>10,}  ratio (at most {MOST_GROWTH})")
    for name in small:
        print(f"{name:8}{small[name]:7.1f} MB{large[name]:7.1f} MB{large[name] / small[name]:7.2f}")
    return any(large[name] > MOST_GROWTH * small[name] for name in small)


if __name__ == "__main__":
    sys.exit(main())
