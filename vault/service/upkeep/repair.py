"""`check --repair`: rebuild what is derived and, if there is damage, start a sound database."""

from contextlib import closing

from vault.home import Home
from vault.keys.slots import VaultKeys
from vault.protocol.daemon import Repaired, Salvage
from vault.service.locking import AnyVault, LockableVault
from vault.service.upkeep import integrity
from vault.service.vault import INDEX_DUE, signers, wall_clock
from vault.store import placement, totals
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
    fresh = home.repairing
    placement.remove(fresh)
    try:
        incomplete = salvage(home.database, fresh, keys.database_key)
        database = Database(fresh, keys.database_key, wall_clock)
        with closing(database), database.write() as connection:
            report = reseal(connection, *signers(keys, connection), wall_clock())
            totals.rebuild(connection)
            set_value(connection, INDEX_DUE, True)
        original = placement.swap(home.database, fresh, home.originals)
    finally:
        placement.remove(fresh)
    return {
        "salvaged": True,
        "kept": report.kept,
        "held": report.held,
        "lost": report.lost,
        "incomplete_tables": incomplete,
        "original": str(original),
    }
