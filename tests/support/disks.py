"""A small real file system that a test can fill or make read-only."""

import subprocess
from contextlib import contextmanager

from tests.support.programs import missing, require


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir(parents=True)
    mount = [require("mount"), "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        missing("mounting a tmpfs needs root on Linux")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def remount(folder, mode):
    subprocess.run(["mount", "-o", f"remount,{mode}", folder], check=True)


def fill(folder):
    """Returns the file to delete for the space to come back."""
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as file:
        try:
            while file.write(bytes(4096)):
                pass
        except OSError:
            return ballast
