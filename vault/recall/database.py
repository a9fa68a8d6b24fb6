"""What search needs from the store, which it may not import."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, Protocol


class Connection(Protocol):
    def execute(self, sql: str, parameters: Any = ..., /) -> Any: ...

    def executemany(self, sql: str, rows: Iterable[Any], /) -> Any: ...


class Database(Protocol):
    def read(self) -> AbstractContextManager[Connection]:
        """A private connection that sees every table."""

    def write(self) -> AbstractContextManager[Connection]:
        """One durable transaction, under the writer's lock."""
