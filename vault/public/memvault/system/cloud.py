"""Folders that iCloud, Dropbox, OneDrive or Syncthing keeps in step with other machines."""

import errno
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

_DATALESS = 0x40000000  # macOS: SF_DATALESS.
_NOT_LOCAL = 0x1000 | 0x40000 | 0x400000  # Windows: offline, or recalled on open or on access.

_downloads = threading.Semaphore(4)


class NotDownloaded(OSError):
    """The file has its name and size, but its content is still in the cloud."""


def require_downloaded(path: Path) -> None:
    """Reading an evicted file blocks until it is fetched, so that is left to another thread."""
    if _is_evicted(os.lstat(path)):
        if _downloads.acquire(blocking=False):
            threading.Thread(target=_download, args=(path,), daemon=True).start()
        raise NotDownloaded(errno.EAGAIN, "It is still being downloaded", str(path))


def _is_evicted(found: os.stat_result) -> bool:
    if sys.platform == "win32":
        return bool(found.st_file_attributes & _NOT_LOCAL)
    if sys.platform == "darwin":
        return bool(found.st_flags & _DATALESS)
    return False


def _download(path: Path) -> None:
    try:
        with suppress(OSError), path.open("rb") as file:
            while file.read(1 << 20):
                pass
    finally:
        _downloads.release()
