"""Files that only their owner can read, that are never seen half-written, and that last."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

from memvault.system.cloud import require_downloaded

if sys.platform == "win32":
    import msvcrt

    from memvault.system import win32
else:
    import fcntl

# Windows replaces no file that is open, and virus scanners and indexers open each new one.
CAN_REPLACE_OPEN_FILES = sys.platform != "win32"
_BUSY_SECONDS = 2.0
_ADMINISTRATORS = "S-1-5-32-544"


def make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if sys.platform == "win32":
        with suppress(OSError):  # A FAT disk has no access lists.
            win32.restrict_folder(str(folder))
    else:
        folder.chmod(0o700)


def is_open_to_others(path: Path) -> bool:
    """By its mode. Windows has none, and the daemon resets the access list at each start."""
    return sys.platform != "win32" and bool(path.stat().st_mode & 0o077)


def is_own(path: Path) -> bool:
    if sys.platform == "win32":  # What an administrator creates belongs to their group.
        return win32.owner_of(str(path)) in (win32.current_user(), _ADMINISTRATORS)
    return path.stat().st_uid == os.getuid()


def keep_owner(file: BinaryIO, old: os.stat_result) -> None:
    """Under sudo, a replacement would else belong to root."""
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.fchown(file.fileno(), old.st_uid, old.st_gid)


def changed_at(found: os.stat_result) -> int:
    """When a file last changed, in nanoseconds. On Windows, `st_ctime` is when it was made."""
    return found.st_mtime_ns if sys.platform == "win32" else found.st_ctime_ns


def create(path: Path, mode: int = 0o600) -> BinaryIO:
    """A new file. On Windows, a mode that admits others means the folder's own access list."""
    if sys.platform == "win32":
        if mode & 0o077:
            return path.open("xb")
        handle = win32.create_private_file(str(path))
        return open(msvcrt.open_osfhandle(handle, os.O_NOINHERIT), "wb")
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    with suppress(PermissionError):  # A FAT disk has no modes.
        os.fchmod(descriptor, mode)
    return open(descriptor, "wb")


def open_plain(path: Path) -> BufferedReader:
    """Open to read, without following a link or waiting for a named pipe or a download."""
    require_downloaded(path)
    if sys.platform == "win32":
        if path.is_symlink():
            raise PermissionError(0, "It is a link", str(path))
        return path.open("rb")
    return open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")


@contextmanager
def replacing(
    path: Path, mode: int = 0o600, last_check: Callable[[], None] = lambda: None
) -> Iterator[BinaryIO]:
    """Yield a file that durably takes the place of `path`, unless the block or the check raises."""
    temporary = path.with_name(f".{path.name[:100]}.{os.urandom(6).hex()}.tmp")
    try:
        with create(temporary, mode) as file:
            yield file
            file.flush()
            flush_to_disk(file.fileno())
        replace(temporary, path, last_check)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes, mode: int = 0o600) -> None:
    with replacing(path, mode) as file:
        file.write(content)


def replace(source: Path, target: Path, last_check: Callable[[], None] = lambda: None) -> None:
    """Rename, in a way that survives a power cut."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        last_check()
        try:
            if sys.platform == "win32":
                win32.replace_durably(str(source), str(target))
            else:
                source.replace(target)
            break
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    sync_folder(target.parent)


def flush_to_disk(descriptor: int) -> None:
    if sys.platform == "darwin":  # Its fsync stops at the drive's cache.
        with suppress(OSError):  # Network disks have nothing more than fsync.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Make a rename or a deletion in `folder` survive a power cut. Windows has no such call."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            flush_to_disk(descriptor)
        finally:
            os.close(descriptor)
