"""The format version, and the steps from an empty file up to it."""

from collections.abc import Callable, Sequence
from importlib.resources import files

import sqlcipher3

from vault.model.errors import VaultError
from vault.store.cipher import Connection

Migration = Callable[[Connection], None]


def _version(folder: str, *data_steps: Migration) -> Migration:
    """Run the folder's scripts (`core.sql` first, then by name), and then the Python steps."""

    def run(connection: Connection) -> None:
        scripts = (files("vault.store") / "schema" / folder).iterdir()
        for script in sorted(scripts, key=lambda file: (file.name != "core.sql", file.name)):
            # Statement by statement, because `executescript` would end our transaction.
            statement = ""
            for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
                statement += line
                if sqlcipher3.complete_statement(statement):
                    connection.execute(statement)
                    statement = ""
        for step in data_steps:
            step(connection)

    return run


MIGRATIONS: Sequence[Migration] = (_version("v1"), _version("v2"))
"""Step N leads to format version N. A released step is never edited."""


def format_version(connection: Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def refuse_newer(version: int) -> None:
    if version > len(MIGRATIONS):
        raise VaultError(
            "unavailable",
            f"This vault has format version {version}, written by a newer memvault; this one "
            f"reads up to {len(MIGRATIONS)}. Nothing was changed. Upgrade memvault.",
            "newer_format",
        )


def migrate(connection: Connection, up_to: int | None = None) -> None:
    """Each step commits with its version number, so an interrupted one simply runs again."""
    version = format_version(connection)
    refuse_newer(version)
    for target, step in enumerate(MIGRATIONS[version:up_to], start=version + 1):
        connection.execute("BEGIN IMMEDIATE")
        try:
            step(connection)
            connection.execute(f"PRAGMA user_version = {target}")
            connection.execute("COMMIT")
        finally:
            if connection.in_transaction:
                connection.execute("ROLLBACK")
