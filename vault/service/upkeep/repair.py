"""`check --repair`: rebuild what is derived and, if there is damage, start a sound database."""

import os
import time
from contextlib import closing
from pathlib import Path

from vault.files import make_private_folder, sync_folder
from vault.home import Home
from vault.keys.slots import VaultKeys
from vault.model.errors import VaultError
from vault.protocol.daemon import Repaired, Salvage
from vault.service.locking import AnyVault, LockableVault
from vault.service.upkeep import integrity
from vault.service.vault import INDEX_DUE, signers, wall_clock
from vault.store import totals
from vault.store.database import Database
from vault.store.meta import set_value
from vault.store.salvage import reseal, salvage


def repair_vault(lockable: LockableVault[AnyVault], passphrase: str | None) -> Repaired:
    report: Salvage = {"salvaged": False}
    if not _rebuilt_in_place(lockable):
        with lockable.closed_for_repair(passphrase) as keys:
            report = _salvage(lockable.home, keys)
    with lockable.borrow() as vault:
        problems = integrity.check(vault)
    return {**report, "ok": not problems, "problems": [problem.as_json() for problem in problems]}


def _rebuilt_in_place(lockable: LockableVault[AnyVault]) -> bool:
    """A sound vault needs no second copy, which forgetting could not reach."""
    if lockable.failure is not None:
        if lockable.failure.reason != "damaged":
            raise lockable.failure
        return False
    with lockable.borrow() as vault:
        if integrity.verify(vault):
            return False
        with vault.database.write() as connection:
            totals.rebuild(connection)
        vault.index.rebuild()
    return True


def _salvage(home: Home, keys: VaultKeys) -> Salvage:
    fresh = home.folder / "repairing.db"
    _remove(fresh)
    try:
        incomplete = salvage(home.database, fresh, keys.database_key)
        database = Database(fresh, keys.database_key, wall_clock)
        with closing(database), database.write() as connection:
            report = reseal(connection, *signers(keys), wall_clock())
            totals.rebuild(connection)
            set_value(connection, INDEX_DUE, True)
        original = _swap(home, fresh)
    finally:
        _remove(fresh)
    return {
        "salvaged": True,
        "kept": report.kept,
        "held": report.held,
        "lost": report.lost,
        "incomplete_tables": incomplete,
        "original": str(original),
    }


def _swap(home: Home, fresh: Path) -> Path:
    """There is a whole database under the vault's name at every moment."""
    kept = home.originals / time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    try:
        make_private_folder(home.originals)
        make_private_folder(kept)
        os.link(home.database, kept / home.database.name)
        for side_file in home.folder.glob(f"{home.database.name}-*"):
            side_file.rename(kept / side_file.name)
        sync_folder(kept)
    except OSError as error:
        raise VaultError(
            "unavailable",
            f"Could not keep the original ({error.strerror}), so nothing was changed.",
        ) from None
    fresh.replace(home.database)
    sync_folder(home.folder)
    return kept / home.database.name


def _remove(database: Path) -> None:
    for path in database.parent.glob(f"{database.name}*"):
        path.unlink()
