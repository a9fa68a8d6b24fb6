"""Getting deleted text off the disk, so that not even the key brings it back.

`secure_delete` zeroes a deleted row where it lies, but two kinds of copy outlive that: old frames
of the write-ahead log, and the bytes that SQLite leaves in a page's unused middle when it moves a
row to balance a tree. Only rewriting the database removes the second kind.
"""

from vault.store.cipher import Connection
from vault.store.database import Database
from vault.store.meta import get_value, set_value

QUICK_REWRITE_BYTES = 32 * 1024 * 1024

_DUE = "rewrite_due"


def mark_rewrite_due(connection: Connection) -> None:
    """Call it in the erasing transaction, so that a crash cannot lose the debt."""
    set_value(connection, _DUE, True)


def is_rewrite_due(database: Database) -> bool:
    with database.read() as connection:
        return bool(get_value(connection, _DUE))


def is_quick_to_rewrite(database: Database) -> bool:
    return database.path.stat().st_size <= QUICK_REWRITE_BYTES


def rewrite(database: Database) -> None:
    """Writers wait for it, and readers do not. It stays due until the log is empty too."""
    with database.writer_lock:
        with database.outside_transaction() as connection:
            connection.execute("VACUUM")
        if empty_log(database):
            with database.write() as connection:
                set_value(connection, _DUE, False)


def empty_log(database: Database) -> bool:
    """False if a reader outlasts the busy timeout, and so keeps old frames alive."""
    with database.outside_transaction() as connection:
        return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
