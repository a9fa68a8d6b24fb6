"""`check`: is every page sound, every event signed, and every row as the ledger says?"""

from collections.abc import Iterator
from typing import NamedTuple

from vault.model.errors import VaultError
from vault.service.vault import Vault
from vault.store.verification import Finding, damaged_pages, verify_ledger

_REPAIR = "Run `memvault check --repair`."
_LISTED = 200


class Problem(NamedTuple):
    """A finding of `check` or `doctor`. It never holds a memory's text."""

    code: str
    message: str
    fix: str
    record: str | None = None


def verify(vault: Vault) -> list[Problem]:
    """Also puts what was tampered with out of agents' reach."""
    problems = list(_storage_problems(vault))
    if not problems:
        with vault.database.read() as connection:
            connection.execute("BEGIN")
            findings = verify_ledger(connection, vault.ledger, vault.sealer)
        _quarantine(vault, findings)
        problems = [
            Problem(found.code, found.message, _REPAIR, found.record)
            for found in findings[:_LISTED]
        ]
    return problems


def check(vault: Vault) -> list[Problem]:
    problems = verify(vault)
    if not problems and (count := vault.index.count_mismatches()):
        message = f"The search index disagrees with the records in {count:,} of its entries."
        problems = [Problem("stale_index", message, _REPAIR)]
    return problems


def _storage_problems(vault: Vault) -> Iterator[Problem]:
    try:
        # On the writer, so that no checkpoint is rewriting a page as it is read from the file.
        with vault.database.outside_transaction() as connection:
            damage = damaged_pages(connection)
    except VaultError as error:
        damage = [error.message]
    for line in damage[:_LISTED]:
        yield Problem("damaged_page", f"The database is damaged: {line}", _REPAIR)


def _quarantine(vault: Vault, findings: list[Finding]) -> None:
    if suspects := {(each.record,) for each in findings if each.record}:
        with vault.database.write() as connection:
            connection.executemany("INSERT OR IGNORE INTO quarantine VALUES (?)", suspects)
