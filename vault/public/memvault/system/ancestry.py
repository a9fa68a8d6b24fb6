"""Which program started this one."""

import os
import sys


def parent_and_command(process: int) -> tuple[int, list[str]]:
    """Raises OSError or ValueError if the system does not say."""
    if sys.platform == "win32":
        raise OSError("on Windows, launchers stand between a program and its parent")
    if sys.platform == "linux":
        with open(f"/proc/{process}/stat", "rb") as status:
            parent = int(status.read().rpartition(b")")[2].split()[1])
        with open(f"/proc/{process}/cmdline", "rb") as line:
            return parent, os.fsdecode(line.read()).split("\0")
    with os.popen(f"/bin/ps -o ppid=,args= -p {process}") as listing:
        number, *words = listing.read().split()
    return int(number), words
