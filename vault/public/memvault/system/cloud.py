"""Folders that iCloud, Dropbox, OneDrive or Syncthing keeps in step with other machines."""

import errno
import os
import re
import sys
import threading
from contextlib import suppress
from pathlib import Path

_DATALESS = 0x40000000  # macOS: SF_DATALESS.
_NOT_LOCAL = 0x1000 | 0x40000 | 0x400000  # Windows: offline, or recalled on open or on access.

_BY_NAME = {
    "iCloud Drive": r"Mobile Documents|iCloud ?Drive",
    "Dropbox": r"Dropbox( \(.+\))?",
    "OneDrive": r"OneDrive( ?- ?.+)?",
    "Google Drive": r"Google ?Drive(-.+)?|My Drive",
    "Nextcloud": r"Nextcloud",
    "a cloud drive": r"CloudStorage",
}
# Not `.dropbox`: a home folder has that too, for the program's settings.
_BY_MARKER = {
    "Syncthing": ".stfolder",
    "Dropbox": ".dropbox.cache",
    "Nextcloud": ".nextcloudsync.log",
    "Resilio Sync": ".sync/ID",
}

_downloads = threading.Semaphore(4)


class NotDownloaded(OSError):
    """The file has its name and size, but its content is still in the cloud."""


def syncing_tool(folder: Path) -> str | None:
    """The name of the tool that seems to sync `folder` or one above it."""
    for place in (folder, *folder.parents):
        for tool, name in _BY_NAME.items():
            if re.fullmatch(name, place.name):
                return tool
        for tool, marker in _BY_MARKER.items():
            if os.path.exists(place / marker):
                return tool
    return None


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
