"""Copy every row that can still be read from a damaged database into a sound one."""

from collections.abc import Iterator
from pathlib import Path

from vault.model.errors import VaultError
from vault.store.cipher import Connection, Row, StorageError, connect
from vault.store.migrations import MIGRATIONS, format_version, refuse_newer

_DERIVED = ("sqlite_", "recall_", "tallies")
# When damage hides where a table ends, give up after a page's worth of unreadable rows.
_ROWS_ON_A_PAGE = 300


def salvage(damaged: Path, key: str, target: Connection) -> list[str]:
    """`target` has the schema and no rows. Returns the tables that could not be read whole."""
    source = _Source(damaged, key)
    tables = target.execute(
        "SELECT name, wr FROM pragma_table_list WHERE schema = 'main' AND type = 'table'"
    ).fetchall()
    # Copying is not writing: a trigger must not take it for news.
    triggers = target.execute(
        "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'"
    ).fetchall()
    try:
        for name, _ in triggers:
            target.execute(f"DROP TRIGGER {name}")
        for table, without_rowid in tables:
            if table.startswith(_DERIVED):
                continue
            info = target.execute("SELECT name, pk FROM pragma_table_info(?)", (table,)).fetchall()
            columns = ", ".join(f'"{name}"' for name, _ in info)
            key_columns = [f'"{name}"' for name, pk in sorted(info, key=lambda c: c[1]) if pk]
            rows = (
                source.from_both_ends(table, columns, key_columns)
                if without_rowid
                else source.around_the_gaps(table, columns)
            )
            marks = ", ".join("?" * len(info))
            target.executemany(f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({marks})", rows)
        for _, definition in triggers:
            target.execute(definition)
    finally:
        source.connection.close()
    return sorted(source.incomplete)


class _Source:
    def __init__(self, path: Path, key: str) -> None:
        self._path, self._key = path, key
        self.incomplete: set[str] = set()
        try:
            self.connection = connect(path, key)
            self.connection.execute("SELECT count(*) FROM sqlite_schema").fetchall()
        except StorageError:
            raise VaultError(
                "unavailable",
                "The database's first pages are unreadable, so nothing can be salvaged, and it "
                "was left as it is. Restore an export into a new folder with `memvault import "
                "FILE --own --home NEW`, or join your sync folder from one.",
                "beyond_repair",
            ) from None
        version = format_version(self.connection)
        refuse_newer(version)
        if version < len(MIGRATIONS):
            raise VaultError("unavailable", "Repair this vault with the release that wrote it.")

    def around_the_gaps(self, table: str, columns: str) -> Iterator[Row]:
        """Read on from each damaged page at the first row number that lies past it."""
        query = f"SELECT rowid, {columns} FROM {table} WHERE rowid >= ? ORDER BY rowid"
        ends = self._attempt(table, f"SELECT max(rowid) FROM {table}")
        last = (ends[0][0] or 0) if ends else 0
        start, misses = 0, 0
        while start <= last or misses < _ROWS_ON_A_PAGE:
            try:
                for row in self.connection.execute(query, (start,)):
                    start, misses = row[0] + 1, 0
                    yield row[1:]
                return
            except StorageError:
                self._recover(table)
            if misses == 0:
                # The driver reads one row ahead, and so drops the last one before a bad page.
                one = f"SELECT {columns} FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT 1"
                yield from self._attempt(table, one, start)
            start, misses = start + 1, misses + 1

    def from_both_ends(self, table: str, columns: str, key_columns: list[str]) -> Iterator[Row]:
        for direction in ("ASC", "DESC"):
            order = ", ".join(f"{name} {direction}" for name in key_columns)
            try:
                yield from self.connection.execute(
                    f"SELECT {columns} FROM {table} ORDER BY {order}"
                )
                return
            except StorageError:
                self._recover(table)

    def _attempt(self, table: str, query: str, *values: int) -> list[Row]:
        try:
            return list(self.connection.execute(query, values))
        except StorageError:
            self._recover(table)
            return []

    def _recover(self, table: str) -> None:
        # SQLCipher refuses all further work on a connection that met a bad page.
        self.incomplete.add(table)
        self.connection.close()
        self.connection = connect(self._path, self._key)
