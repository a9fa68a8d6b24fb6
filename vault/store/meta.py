"""Single named values, kept as JSON."""

import json
from typing import Any

from vault.store.cipher import Connection

LAST_BACKUP = "last_backup_at"
"""When the whole vault was last exported as a bundle."""


def get_value(connection: Connection, name: str, default: Any = None) -> Any:
    row = connection.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
    return default if row is None else json.loads(row[0])


def set_value(connection: Connection, name: str, value: Any) -> None:
    connection.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, json.dumps(value)))


def delete_value(connection: Connection, name: str) -> None:
    connection.execute("DELETE FROM meta WHERE name = ?", (name,))
