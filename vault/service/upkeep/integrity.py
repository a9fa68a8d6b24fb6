"""`check`: is every page sound, every event signed, and every row as the ledger says?"""

from collections.abc import Iterator

from vault.model.errors import VaultError
from vault.service.feature import Problem
from vault.service.vault import Vault
from vault.store.verification import Finding, damaged_pages, verify_ledger

_REPAIR = "Run `memvault check --repair`."
_LISTED = 200


def verify(vault: Vault) -> list[Problem]:
    """Also puts what was tampered with out of agents' reach."""
    problems = list(_storage_problems(vault))
    if not problems:
        with vault.database.read() as connection:
            connection.execute("BEGIN")
            findings = verify_ledger(connection, vault.ledger, vault.sealer)
        _quarantine(vault, findings)
        problems = [
            Problem(
                each.code,
                each.message,
                _REPAIR,
                each.record,
            )
            for each in findings[:_LISTED]
        ]
    return problems


def check(vault: Vault) -> list[Problem]:
    return verify(vault) or [
        problem for feature in vault.features for problem in feature.problems()
    ]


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
