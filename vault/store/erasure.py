"""Getting deleted text off the disk, so that not even the key brings it back.

`secure_delete` zeroes a deleted row where it lies, but two kinds of copy outlive that: old frames
of the write-ahead log, and the bytes that SQLite leaves in a page's unused middle when it moves a
row to balance a tree. Only rewriting the database removes the second kind.
"""

import shutil

from vault.model.errors import VaultError
from vault.store.cipher import Connection
from vault.store.database import Database
from vault.store.meta import get_value, set_value

QUICK_REWRITE_BYTES = 32 * 1024 * 1024

_DUE = "rewrite_due"
_MARGIN = 1.1
_DISK_FAULT = "the disk is full or refuses writes"


def mark_rewrite_due(connection: Connection) -> None:
    """Call it in the erasing transaction, so that a crash cannot lose the debt."""
    set_value(connection, _DUE, True)


def is_rewrite_due(database: Database) -> bool:
    with database.read() as connection:
        return bool(get_value(connection, _DUE))


def is_quick_to_rewrite(database: Database) -> bool:
    return database.path.stat().st_size <= QUICK_REWRITE_BYTES


def scrub(database: Database, *, with_rewrite: bool) -> str | None:
    """Remove what erased records left on disk. If it cannot, returns what is owed, in words.

    Writers wait for a rewrite, and readers do not. It stays due until the log is empty too.
    """
    with database.writer_lock:
        cause = _rewrite(database) if with_rewrite else None
        try:
            # After a failed rewrite, this also gives back the space that it took.
            if not empty_log(database):
                cause = cause or "another program has vault.db open"
            if with_rewrite and cause is None:
                with database.write() as connection:
                    set_value(connection, _DUE, False)
        except VaultError:
            cause = cause or _DISK_FAULT
    return cause and (
        f"The words are erased, but old pages of the vault's files may still have them: {cause}. "
        "Fix that, and memvault clears them within ten minutes."
    )


def _rewrite(database: Database) -> str | None:
    """Returns why it could not. The new pages pass through memory, and then through the log."""
    needed = int(database.path.stat().st_size * _MARGIN)
    megabytes = f"{needed / 1e6:,.0f} MB"
    if shutil.disk_usage(database.path.parent).free < needed:
        return f"rewriting them needs {megabytes} of free disk space"
    try:
        with database.outside_transaction() as connection:
            connection.execute("VACUUM")
    except MemoryError:
        return f"rewriting them needs {megabytes} of free memory"
    except VaultError:
        return _DISK_FAULT
    return None


def empty_log(database: Database) -> bool:
    """False if a reader outlasts the busy timeout, and so keeps old frames alive."""
    with database.outside_transaction() as connection:
        return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
