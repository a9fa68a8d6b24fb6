"""Reading and replacing a file that an editor may be saving at the same moment."""

import io
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from memvault.system.files import (
    CAN_REPLACE_OPEN_FILES,
    changed_at,
    flush_to_disk,
    open_plain,
    replace,
    replacing,
    sync_folder,
)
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

    def has_content_of(self, other: "Signature") -> bool:
        return self._replace(changed=other.changed) == other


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
    _require_unchanged(path, expected)
    with _second_name(path) as old:
        # The second name has moved the file's time of change.
        linked = signature_of(path) if old else expected
        if old and not (linked and expected and linked.has_content_of(expected)):
            raise Unsettled
        with replacing(path, mode, lambda: _require_unchanged(path, linked)) as file:
            file.write(content)
        if old and expected:
            _keep_inode(path, old, expected, content)


@contextmanager
def _second_name(path: Path) -> Iterator[Path | None]:
    """None where none is needed or possible, or if the file has a name elsewhere already."""
    link, is_linked = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp"), False
    with suppress(OSError):
        if CAN_REPLACE_OPEN_FILES and path.lstat().st_nlink == 1:
            os.link(path, link)
            is_linked = True
    try:
        yield link if is_linked else None
    finally:
        if is_linked:
            link.unlink(missing_ok=True)


def _keep_inode(path: Path, old: Path, expected: Signature, content: bytes) -> None:
    """An editor may have the old file open, and save through it later.

    So the old file gets the new content too, out of sight, and then takes its name back.
    """
    stand_in, found = signature_of(path), signature_of(old)
    was_saved = found is None or not found.has_content_of(expected)
    if not was_saved:
        try:
            with old.open("r+b") as file:
                file.write(content)
                file.truncate()
                flush_to_disk(file.fileno())
        except OSError:
            return  # Read-only, or a full disk. The new content is in place.
    replace(old, path, lambda: _require_unchanged(path, stand_in))
    if was_saved:
        raise Unsettled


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
