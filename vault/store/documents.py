"""Documents and their namespaces, as rows. `own_documents` has the queries that agents run."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence

from vault.model.documents import Document, Namespace
from vault.store.cipher import Connection, Row
from vault.store.reader import IN_LIST, as_list
from vault.store.rows import Sealer

NAMESPACE_COLUMNS = "id, agent, project, name, is_series, changed_at, number, documents, bytes"
DOCUMENT_COLUMNS = "key, value, format, metadata, search_text, created_at, updated_at, id, number"

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_DOCUMENT_FIELDS = DOCUMENT_COLUMNS.split(", ")


def name_of(labels: Sequence[str]) -> str:
    return _to_json(labels)


def to_namespace(row: Row) -> Namespace:
    namespace_id, agent, project, name, is_series, changed_at, number, documents, size = row
    return Namespace(
        id=namespace_id,
        agent=agent,
        project=project or None,
        labels=tuple(json.loads(name)),
        is_series=bool(is_series),
        changed_at=changed_at,
        number=number,
        documents=documents,
        bytes=size,
    )


def to_document(row: Row) -> Document:
    return Document(**dict(zip(_DOCUMENT_FIELDS, row, strict=False)))


def seal_of(sealer: Sealer, namespace: Namespace, document: Document) -> bytes:
    names = [namespace.id, namespace.agent, document.key, document.format, document.metadata]
    digest = hashlib.sha256(document.value).digest()
    return sealer.seal(b"document\n" + _to_json(names).encode() + digest)


def find_namespace(
    connection: Connection, agent: str, project: str | None, labels: Sequence[str]
) -> Namespace | None:
    condition = "agent = ? AND project = ? AND name = ?"
    return next(_namespaces(connection, condition, agent, project or "", name_of(labels)), None)


def namespace_by_id(connection: Connection, namespace_id: str) -> Namespace | None:
    return next(_namespaces(connection, "id = ?", namespace_id), None)


def namespaces_starting(connection: Connection, id_prefix: str) -> list[Namespace]:
    return list(_namespaces(connection, "id >= ?1 AND id < ?1 || '~' LIMIT 2", id_prefix))


def namespaces(
    connection: Connection, agent: str | None = None, project: str | None = None
) -> list[Namespace]:
    """The most recently changed first. None stands for any agent, or any project."""
    condition = "agent = coalesce(?, agent) AND project = coalesce(?, project)"
    return list(_namespaces(connection, f"{condition} ORDER BY changed_at DESC", agent, project))


def namespaces_from(connection: Connection, number: int, most: int) -> list[Namespace]:
    return list(_namespaces(connection, "number >= ? ORDER BY number LIMIT ?", number, most))


def add_namespace(connection: Connection, namespace: Namespace) -> Namespace:
    row = connection.execute(
        "INSERT INTO namespaces (id, agent, project, name, is_series, changed_at) "
        f"VALUES (?, ?, ?, ?, ?, ?) RETURNING {NAMESPACE_COLUMNS}",
        (
            namespace.id,
            namespace.agent,
            namespace.project or "",
            name_of(namespace.labels),
            namespace.is_series,
            namespace.changed_at,
        ),
    ).fetchone()
    return to_namespace(row)


def mark_changed(connection: Connection, namespace: Namespace, now: int) -> None:
    """A namespace exists only while it has documents."""
    values = {"number": namespace.number, "now": now}
    connection.execute(
        "UPDATE namespaces SET changed_at = max(changed_at + 1, :now) WHERE number = :number",
        values,
    )
    connection.execute("DELETE FROM namespaces WHERE number = :number AND NOT documents", values)


def identity_at(connection: Connection, namespace: Namespace, key: str) -> Row | None:
    """The number, id, and times of creation and update of the document with this key."""
    query = (
        "SELECT number, id, created_at, updated_at FROM documents WHERE namespace = ? AND key = ?"
    )
    row: Row | None = connection.execute(query, (namespace.number, key)).fetchone()
    return row


def has_document(connection: Connection, document_id: str) -> bool:
    query = "SELECT 1 FROM documents WHERE id = ?"
    return connection.execute(query, (document_id,)).fetchone() is not None


def last_key(connection: Connection, namespace: Namespace) -> str | None:
    query = "SELECT max(key) FROM documents WHERE namespace = ?"
    key: str | None = connection.execute(query, (namespace.number,)).fetchone()[0]
    return key


def load(
    connection: Connection, sealer: Sealer, namespace: Namespace, number: int
) -> tuple[Document, bool]:
    """The document, and whether it is as the vault wrote it."""
    query = f"SELECT {DOCUMENT_COLUMNS}, seal FROM documents WHERE number = ?"
    row = connection.execute(query, (number,)).fetchone()
    document = to_document(row)
    return document, row[-1] == seal_of(sealer, namespace, document)


def numbers_in(connection: Connection, namespace: Namespace, after: int = 0) -> list[int]:
    """In the order in which they were first stored."""
    query = "SELECT number FROM documents WHERE namespace = ? AND +number > ? ORDER BY +number"
    return [number for (number,) in connection.execute(query, (namespace.number, after))]


def ids_in(connection: Connection, namespace: Namespace) -> list[str]:
    query = "SELECT id FROM documents WHERE namespace = ? AND id NOT NULL"
    return [found for (found,) in connection.execute(query, (namespace.number,))]


def save(connection: Connection, sealer: Sealer, namespace: Namespace, document: Document) -> int:
    """One that has a `number` takes the place of that row. Returns its number."""
    if document.number:
        connection.execute("DELETE FROM documents WHERE number = ?", (document.number,))
    row = (
        *(getattr(document, name) for name in _DOCUMENT_FIELDS[:-1]),
        document.number or None,
        namespace.number,
        document.size_in(namespace),
        seal_of(sealer, namespace, document),
    )
    query = (
        f"INSERT INTO documents ({DOCUMENT_COLUMNS}, namespace, bytes, seal) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    )
    return int(connection.execute(query, row).lastrowid)


def save_vectors(
    connection: Connection, number: int, search_text: str, model: str, passages: int, vectors: bytes
) -> None:
    """Does nothing if the document has gone or changed since `search_text` was read."""
    connection.execute(
        "INSERT OR REPLACE INTO recall_document_vectors "
        "SELECT number, ?, ?, ? FROM documents WHERE number = ? AND search_text = ?",
        (model, passages, vectors, number, search_text),
    )


def delete(connection: Connection, namespace: Namespace, key: str) -> bool:
    query = "DELETE FROM documents WHERE namespace = ? AND key = ?"
    return bool(connection.execute(query, (namespace.number, key)).rowcount)


def drop_namespace(connection: Connection, namespace: Namespace) -> None:
    connection.execute("DELETE FROM documents WHERE namespace = ?", (namespace.number,))
    connection.execute("DELETE FROM namespaces WHERE number = ?", (namespace.number,))


def count_among(connection: Connection, ids: Iterable[str]) -> int:
    """How many documents tombstones with these ids would delete."""
    query = (
        f"SELECT count(*) FROM documents WHERE id {IN_LIST} "
        f"OR namespace IN (SELECT number FROM namespaces WHERE id {IN_LIST})"
    )
    return int(connection.execute(query, (as_list(ids),) * 2).fetchone()[0])


def total_bytes(connection: Connection) -> int:
    query = "SELECT coalesce(max(bytes), 0) FROM document_total"
    return int(connection.execute(query).fetchone()[0])


def move_project(connection: Connection, old: str, new: str) -> None:
    """Where both have a namespace of one name, the moved one gets its id as a first label."""
    connection.execute("UPDATE OR IGNORE namespaces SET project = ? WHERE project = ?", (new, old))
    connection.execute(
        "UPDATE namespaces SET project = ?, name = '[' || json_quote(id) || ',' || substr(name, 2) "
        "WHERE project = ?",
        (new, old),
    )


def _namespaces(connection: Connection, condition: str, *values: object) -> Iterator[Namespace]:
    query = f"SELECT {NAMESPACE_COLUMNS} FROM namespaces WHERE {condition}"
    return map(to_namespace, connection.execute(query, values))
