"""`check`: is every page sound, every event signed, and every row as the ledger says?"""

from collections.abc import Iterator
from typing import NamedTuple

from vault.model.errors import VaultError
from vault.protocol.daemon import ProblemInfo
from vault.service.vault import Vault
from vault.store.verification import damaged_pages, quarantine, verify_ledger

_REPAIR = "Run `memvault check --repair`."
_LISTED = 200


class Problem(NamedTuple):
    """A finding of `check` or `doctor`. It never holds a memory's text."""

    code: str
    message: str
    fix: str
    record: str | None = None

    def as_json(self) -> ProblemInfo:
        return {"code": self.code, "message": self.message, "fix": self.fix, "record": self.record}


def verify(vault: Vault) -> list[Problem]:
    """Also puts what was tampered with out of agents' reach."""
    problems = list(_storage_problems(vault))
    if not problems:
        with vault.snapshot() as everything:
            findings = verify_ledger(everything.connection, vault.ledger, vault.sealer)
        if suspects := {found.record for found in findings if found.record}:
            with vault.database.write() as connection:
                quarantine(connection, suspects)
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
