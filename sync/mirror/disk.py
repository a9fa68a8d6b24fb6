"""Reading and replacing a file that an editor may be saving at the same moment."""

import io
import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memvault.system.files import changed_at, open_plain, replacing, sync_folder
from sync.importers.items import Unreadable
from sync.importers.reading.text import encoding_of, storable
from vault.model.errors import VaultError

SETTLE_SECONDS = 0.3
_FILE_BYTES = 256 * 1024 * 1024


class Unsettled(Exception):
    """The file is being written. Look again in a moment."""


class Signature(NamedTuple):
    inode: int
    size: int
    modified: int
    changed: int


def signature_of(path: Path) -> Signature | None:
    """None if nothing is there. A link is never followed: it could point at any private file."""
    if path.parent.is_symlink():
        raise VaultError("invalid", "Its folder is a link. Put a real folder in its place.")
    try:
        found = path.lstat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(found.st_mode):
        raise VaultError("invalid", "It is a link or a folder, not a plain file. Move it away.")
    return Signature(found.st_ino, found.st_size, found.st_mtime_ns, changed_at(found))


def read(path: Path, expected: Signature) -> bytes:
    if expected.size > _FILE_BYTES:
        raise VaultError("too_large", "It is over the limit of 256 MiB. Move it away.")
    with open_plain(path) as file:
        content = file.read(expected.size)
    _require_unchanged(path, expected)
    return content


def require_settled(signature: Signature) -> None:
    """Editors empty a file and then fill it, so a fresh change may be only half there."""
    if abs(time.time() - signature.changed / 1e9) < SETTLE_SECONDS:
        raise Unsettled


def as_text(content: bytes) -> str:
    try:
        return storable(
            io.TextIOWrapper(io.BytesIO(content), encoding_of(content), "replace").read()
        )
    except Unreadable:
        raise VaultError(
            "invalid", "It is no longer text. Save it as UTF-8, or delete it."
        ) from None


def replace_if_unchanged(path: Path, expected: Signature | None, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    mode = 0o600 if expected is None else stat.S_IMODE(path.lstat().st_mode)
    with replacing(path, mode, lambda: _require_unchanged(path, expected)) as file:
        file.write(content)


def remove_if_unchanged(path: Path, expected: Signature | None) -> None:
    _require_unchanged(path, expected)
    if expected is not None:
        path.unlink()
        sync_folder(path.parent)


def remove_leftovers(path: Path) -> None:
    """A crash can leave half a replacement, whose text no later forgetting would reach."""
    for leftover in path.parent.glob(f".{path.name}.{'[0-9a-f]' * 12}.tmp"):
        with suppress(FileNotFoundError):
            leftover.unlink()


def _require_unchanged(path: Path, expected: Signature | None) -> None:
    if signature_of(path) != expected:
        raise Unsettled
