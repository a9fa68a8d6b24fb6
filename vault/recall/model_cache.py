"""Where the owner's models are, for a daemon that was started without their environment."""

import json
from contextlib import suppress
from pathlib import Path

from vault.model.errors import VaultError
from vault.recall import models
from vault.recall.database import Database


def usual_cache(database: Database) -> Path | None:
    """An MCP client may start the daemon without the owner's variables, so keep what they said."""
    with database.read() as connection:
        row = connection.execute("SELECT value FROM recall_state WHERE name = 'cache'").fetchone()
    if not models.cache_is_configured():
        return Path(json.loads(row[0])) if row else None
    if row != (cache := (json.dumps(str(models.cache_folder())),)):
        with suppress(VaultError), database.write() as connection:  # A full disk can still be read.
            connection.execute("INSERT OR REPLACE INTO recall_state VALUES ('cache', ?)", cache)
    return None
