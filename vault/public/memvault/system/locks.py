"""A lock on a file, which the system releases however its holder ends."""

import os
import sys
import time
from pathlib import Path

from memvault.errors import VaultError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl


class Lock:
    def __init__(self, path: Path, descriptor: int) -> None:
        self._path = path
        self._descriptor = descriptor

    @property
    def is_in_place(self) -> bool:
        """False once the file or its folder is deleted or replaced: it then keeps nobody out."""
        try:
            return os.path.samestat(os.fstat(self._descriptor), self._path.stat())
        except OSError:
            return False

    def release(self) -> None:
        if sys.platform == "win32":  # Closing alone releases it only after a while.
            msvcrt.locking(self._descriptor, msvcrt.LK_UNLCK, 1)
        os.close(self._descriptor)


def try_lock(path: Path, patience: float = 0) -> Lock | None:
    """None if another process has it."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
    except OSError as error:
        raise VaultError(
            "unavailable",
            f"Cannot write in {path.parent}: {error.strerror}. Make the folder writable.",
            "read_only",
        ) from None
    deadline = time.monotonic() + patience
    while True:
        try:
            if sys.platform == "win32":
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            else:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return Lock(path, descriptor)
        except (BlockingIOError, PermissionError):
            if time.monotonic() >= deadline:
                os.close(descriptor)
                return None
            time.sleep(0.01)
