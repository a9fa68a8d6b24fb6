"""What the owner sees of every agent's documents."""

from vault.model.documents import Namespace, readable
from vault.model.errors import VaultError
from vault.model.text import one_line
from vault.model.times import format_time
from vault.protocol.documents import NamespaceContents, NamespaceInfo, ShownDocument
from vault.service.documents.reading import PAGE_BYTES
from vault.service.vault import Vault
from vault.store import documents as table
from vault.store.cipher import Connection


def list_namespaces(vault: Vault, agent: str | None, project: str | None) -> list[NamespaceInfo]:
    with vault.database.read() as connection:
        return list(map(describe, table.namespaces(connection, agent, project)))


def show(vault: Vault, id_prefix: str, limit: int) -> NamespaceContents:
    """The last `limit` documents that were stored, oldest first. Fewer if they are large."""
    shown: list[ShownDocument] = []
    room = PAGE_BYTES
    with vault.snapshot() as everything:
        connection = everything.connection
        namespace = require_namespace(connection, id_prefix)
        for number in table.numbers_in(connection, namespace)[::-1][:limit]:
            document, is_intact = table.load(connection, vault.sealer, namespace, number)
            text = readable(document)
            shown.append(
                {
                    "key": document.key,
                    "text": text[:room],
                    "size": len(document.value),
                    "updated_at": format_time(document.updated_at),
                    "damaged": not is_intact,
                }
            )
            if (room := room - len(text)) <= 0:
                break
    return {**describe(namespace), "items": shown[::-1]}


def require_namespace(connection: Connection, id_prefix: str) -> Namespace:
    found = table.namespaces_starting(connection, id_prefix)
    shown = repr(one_line(id_prefix, 40))
    if not found:
        raise VaultError(
            "not_found", f"No documents have the id {shown}. See `memvault documents list`."
        )
    if len(found) > 1:
        raise VaultError("invalid", f"Several ids start with {shown}. Give more of it.")
    return found[0]


def describe(namespace: Namespace) -> NamespaceInfo:
    return {
        "id": namespace.id,
        "agent": namespace.agent,
        "project": namespace.project,
        "namespace": list(namespace.labels),
        "series": namespace.is_series,
        "documents": namespace.documents,
        "bytes": namespace.bytes,
        "changed_at": format_time(namespace.changed_at),
    }
