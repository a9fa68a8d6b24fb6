"""An agent's reads of its documents, through the views of `row_security`."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from vault.model.documents import Document, Namespace
from vault.model.errors import VaultError
from vault.model.scope import Viewer
from vault.model.text import one_line
from vault.store.cipher import Connection, Row
from vault.store.database import Database
from vault.store.documents import (
    DOCUMENT_COLUMNS,
    NAMESPACE_COLUMNS,
    name_of,
    seal_of,
    to_document,
    to_namespace,
)
from vault.store.rows import Sealer

LAST_CHARACTER = "\U0010ffff"

# A name is a JSON array: `["a"]` itself, and all that start with `["a",`, lie in this range.
_UNDER = "name >= +? AND name < +?"


@dataclass(frozen=True)
class OwnDocuments:
    _connection: Connection
    _sealer: Sealer

    def namespace(self, labels: Sequence[str]) -> Namespace | None:
        query = f"SELECT {NAMESPACE_COLUMNS} FROM own_namespaces WHERE name = +?"
        rows = self._connection.execute(query, (name_of(labels),)).fetchall()
        return to_namespace(rows[0]) if rows else None

    def namespaces_under(self, labels: Sequence[str]) -> list[Namespace]:
        query = f"SELECT {NAMESPACE_COLUMNS} FROM own_namespaces WHERE {_UNDER} ORDER BY number"
        return list(map(to_namespace, self._connection.execute(query, _range(labels))))

    def heads(
        self, namespace: Namespace, first: str, end: str, *, reverse: bool
    ) -> "closing[Iterator[Row]]":  # type: ignore[type-var]
        """The number, key, length and metadata of each document with `first` <= key < `end`."""
        query = (
            "SELECT number, key, length(value), metadata FROM own_documents "
            "WHERE namespace = +? AND key >= +? AND key < +? "
            f"ORDER BY key {'DESC' if reverse else 'ASC'}"
        )
        return closing(self._connection.execute(query, (namespace.number, first, end)))

    def numbers_in(self, namespace: Namespace) -> list[int]:
        query = "SELECT number FROM own_documents WHERE namespace = +?"
        return sorted(number for (number,) in self._connection.execute(query, (namespace.number,)))

    def vectors_in(self, namespace: Namespace, model: str | None) -> list[Row]:
        """Each indexed document's number, then its passages and vectors, or else its text."""
        query = (
            "SELECT number, passages, vectors, iif(vectors IS NULL, search_text, NULL) "
            "FROM own_documents LEFT JOIN own_document_vectors ON document = number AND model = +? "
            "WHERE namespace = +? AND search_text != ''"
        )
        return list(self._connection.execute(query, (model, namespace.number)))

    def load(self, namespace: Namespace, number: int) -> Document:
        query = f"SELECT {DOCUMENT_COLUMNS}, seal FROM own_documents WHERE number = +?"
        (row,) = self._connection.execute(query, (number,)).fetchall()
        document = to_document(row)
        if row[-1] != seal_of(self._sealer, namespace, document):
            raise VaultError(
                "unavailable",
                f"The document {one_line(document.key, 80)!r} was changed outside memvault. The "
                f"owner can remove it with `memvault documents forget {namespace.id}`.",
                "damaged",
            )
        return document


@contextmanager
def reading(database: Database, sealer: Sealer, viewer: Viewer) -> Iterator[OwnDocuments]:
    """As of one moment."""
    with database.borrow(viewer, confined=True) as scoped:
        scoped.freeze()
        yield OwnDocuments(scoped.connection, sealer)


def _range(labels: Sequence[str]) -> tuple[str, str]:
    start = name_of(labels).removesuffix("]")
    return start, start + LAST_CHARACTER
