"""`check --repair`: rebuild what is derived and, if there is damage, start a sound database."""

import os
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from vault.files import make_private_folder, sync_folder
from vault.home import Home
from vault.keys.slots import VaultKeys
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.record import KINDS, LIVE_STATUSES, STATUSES, Record
from vault.service.keeper import AnyVault, Keeper
from vault.service.upkeep import integrity
from vault.service.vault import INDEX_DUE, signers, wall_clock
from vault.store import writer
from vault.store.cipher import Connection, Row
from vault.store.database import Database
from vault.store.ledger import Chain, Ledger
from vault.store.meta import set_value
from vault.store.rows import SEALED_COLUMNS, Sealer, to_record
from vault.store.salvage import salvage
from vault.store.verification import REPAIR, verify_ledger


def repair_vault(keeper: Keeper[AnyVault], passphrase: str | None) -> Json:
    report: Json = {"salvaged": False}
    if not _rebuilt_in_place(keeper):
        with keeper.closed_for_repair(passphrase) as keys:
            report = _salvage(keeper.home, keys)
    with keeper.borrow() as vault:
        problems = integrity.check(vault)
    return {**report, "ok": not problems, "problems": [each._asdict() for each in problems]}


def _rebuilt_in_place(keeper: Keeper[AnyVault]) -> bool:
    """A sound vault needs no second copy, which forgetting could not reach."""
    if keeper.failure is not None:
        if keeper.failure.reason != "damaged":
            raise keeper.failure
        return False
    with keeper.borrow() as vault:
        if integrity.verify(vault):
            return False
        with vault.database.write() as connection:
            writer.rebuild_tallies(connection)
        vault.index.rebuild()
    return True


def _salvage(home: Home, keys: VaultKeys) -> Json:
    fresh = home.folder / "repairing.db"
    _remove(fresh)
    try:
        Database.create(fresh, keys.database_key)
        database = Database(fresh, keys.database_key, wall_clock)
        with closing(database), database.write() as connection:
            incomplete = salvage(home.database, keys.database_key, connection)
            report = _vouch_afresh(connection, *signers(keys))
            writer.rebuild_tallies(connection)
            set_value(connection, INDEX_DUE, True)
        original = _swap(home, fresh)
    finally:
        _remove(fresh)
    return {"salvaged": True, **report, "incomplete_tables": incomplete, "original": str(original)}


def _vouch_afresh(connection: Connection, sealer: Sealer, ledger: Ledger) -> Json:
    """Sign every surviving record anew. One that was altered is kept, but held for the owner."""
    connection.execute(
        "INSERT OR IGNORE INTO devices VALUES (?, ?)", (ledger.device, ledger.public_key)
    )
    findings = verify_ledger(connection, ledger, sealer)
    altered = {each.record for each in findings if each.code == "edited_row"}
    lost = [each.record for each in findings if each.code == "missing_row"]
    for each in findings:
        if each.row is not None:
            table = "events" if each.code == "forged_event" else "revisions"
            connection.execute(f"DELETE FROM {table} WHERE rowid = ?", (each.row,))
    without_files = {each.record for each in findings if each.code == "edited_attachment"}
    connection.execute("DELETE FROM quarantine")

    chain = Chain(ledger, connection, wall_clock())
    chain.append(chain.stamp(), "owner", REPAIR)
    held, kept = [], 0
    columns = ", ".join(SEALED_COLUMNS)
    for row in connection.execute(
        f"SELECT {columns}, number, salt, seal, 0 FROM records"
    ).fetchall():
        record = _readable(row)
        if record is None:
            connection.execute("DELETE FROM records WHERE number = ?", (row[len(SEALED_COLUMNS)],))
            lost.append(str(row[0]))
            continue
        if record.id in without_files:
            record = replace(record, attachments=())
        if record.id in altered or not sealer.is_intact(row):
            record = _held_for_review(record, chain.stamp())
            held.append(record.id)
        record, digest = writer.save_record(connection, sealer, record, record)
        chain.append(
            chain.stamp(), "owner", "salvage",
            record=record.id, status=record.status, revision=record.revision, digest=digest,
        )  # fmt: skip
        kept += 1
    chain.finish()
    # What belonged to a lost record could never be forgotten.
    for table in ("revisions", "attachments", "derivations"):
        connection.execute(f"DELETE FROM {table} WHERE record NOT IN (SELECT id FROM records)")
    return {"kept": kept, "held": held, "lost": lost}


def _readable(row: Row) -> Record | None:
    with suppress(TypeError, ValueError):
        record = to_record(row, Record)
        times = (record.created_at, record.occurred_at, record.revised_at, record.deadline or 0)
        if (
            record.kind in KINDS
            and record.status in STATUSES
            and isinstance(record.text, str)
            and all(isinstance(each, int) for each in times)
        ):
            return record
    return None


def _held_for_review(record: Record, stamp: str) -> Record:
    status = "proposed" if record.status in LIVE_STATUSES else record.status
    return replace(record, status=status, held=True, confirmed=False, standing_stamp=stamp)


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
