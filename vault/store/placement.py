"""Whether an open database is still the file that has its name, and putting one in its place.

On Linux and macOS a file can be replaced or deleted while it is open. SQLite then goes on writing
to a file that nobody will open again, and leaves its log to be replayed over the newcomer.
"""

import os
from datetime import UTC, datetime
from pathlib import Path

from memvault.system.files import make_private_folder, replace, sync_folder
from vault.model.errors import VaultError


class Placement:
    """Which files had the names of a database, its log and its folder when it was opened."""

    def __init__(self, database: Path) -> None:
        self._paths = (str(database.parent), str(database), f"{database}-wal")
        self._opened = [_identity(path) for path in self._paths]

    @property
    def is_intact(self) -> bool:
        return [_identity(path) for path in self._paths[1:]] == self._opened[1:]

    @property
    def has_same_folder(self) -> bool:
        return _identity(self._paths[0]) == self._opened[0]

    @property
    def has_other_database(self) -> bool:
        return self.has_same_folder and _identity(self._paths[1]) not in (None, self._opened[1])

    def require_intact(self) -> None:
        if not self.is_intact:
            raise VaultError(
                "unavailable",
                "The vault's files were moved or replaced while in use, so this may not have been "
                "done. Try again in a moment. Before you restore a copy, run `memvault stop`.",
                "replaced",
            )


def swap(database: Path, fresh: Path, originals: Path, label: str = "") -> Path:
    """Returns where the old one is kept. There is a whole database in its place at every moment."""
    kept = originals / f"{label}{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
    try:
        make_private_folder(originals)
        make_private_folder(kept)
        os.link(database, kept / database.name)
        for side_file in database.parent.glob(f"{database.name}-*"):
            side_file.rename(kept / side_file.name)
        sync_folder(kept)
    except OSError as error:
        raise VaultError(
            "unavailable",
            f"Could not keep the original ({error.strerror}), so nothing was changed.",
        ) from None
    replace(fresh, database)
    return kept / database.name


def remove(database: Path) -> None:
    """With its log."""
    for path in database.parent.glob(f"{database.name}*"):
        path.unlink()


def _identity(path: str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_dev, found.st_ino
