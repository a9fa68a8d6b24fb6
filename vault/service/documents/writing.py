"""An agent's changes to its documents: all of a batch, durably, or none of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memvault import limits
from vault.model.documents import Document, Namespace, require_limits
from vault.model.errors import VaultError
from vault.recall.entries import Embedding
from vault.service.caller import Caller
from vault.service.change import new_id
from vault.service.documents.access import require_private
from vault.service.vault import Vault
from vault.store import documents as table
from vault.store import erasure
from vault.store.cipher import Connection

_EMBEDDED_WHILE_WRITING = 200
"""The rest of a larger batch is embedded by the searches that need it."""


@dataclass(frozen=True)
class Put:
    document: Document
    is_series: bool = False
    overwrite: bool = True
    append: bool = False
    """Its key is the next number in the namespace."""


@dataclass(frozen=True)
class Delete:
    key: str


@dataclass(frozen=True)
class Move:
    key: str
    to: str


@dataclass(frozen=True)
class Clear:
    pass


@dataclass(frozen=True)
class Expect:
    """Refuses the batch if the namespace has changed since it was read at `version`."""

    version: int


Step = Put | Delete | Move | Clear | Expect


def write(vault: Vault, caller: Caller, steps: Sequence[tuple[tuple[str, ...], Step]]) -> None:
    require_private(caller)
    caller.require_write()
    stored = [step.document for _, step in steps if isinstance(step, Put)]
    for document in stored:
        require_limits(document)
    texts = [document.search_text for document in stored if document.search_text]
    embeddings = {text: vault.index.embed(text) for text in texts[:_EMBEDDED_WHILE_WRITING]}
    with vault.database.write() as connection:
        before = table.total_bytes(connection)
        batch = _Batch(vault, caller, connection, embeddings)
        for labels, step in steps:
            batch.apply(labels, step)
        batch.finish()
        if table.total_bytes(connection) > max(before, limits.ALL_DOCUMENTS_BYTES):
            raise VaultError(
                "too_large",
                "Nothing was stored: the vault's documents are at their limit of 1 GiB. Delete or "
                "prune old threads and sessions; `memvault documents list` shows their sizes.",
                "documents_full",
            )


class _Batch:
    def __init__(
        self,
        vault: Vault,
        caller: Caller,
        connection: Connection,
        embeddings: dict[str, Embedding | None],
    ) -> None:
        self._sealer = vault.sealer
        self._now = vault.now()
        self._caller = caller
        self._connection = connection
        self._embeddings = embeddings
        self._changed: dict[tuple[str, ...], Namespace] = {}
        self._has_deleted = False

    def apply(self, labels: tuple[str, ...], step: Step) -> None:
        connection, caller = self._connection, self._caller
        namespace = self._changed.get(labels) or table.find_namespace(
            connection, caller.name, caller.project, labels
        )
        match step:
            case Expect(version):
                if version != (namespace.changed_at if namespace else 0):
                    raise _conflict("the namespace has changed since it was read")
            case Put():
                namespace = namespace or self._new_namespace(labels, step.is_series)
                self._changed[labels] = namespace
                self._put(namespace, step)
            case Move(key, to):
                self._changed[labels] = self._move(namespace, key, to)
            case Delete(key) if namespace:
                self._has_deleted |= table.delete(connection, namespace, key)
                self._changed[labels] = namespace
            case Clear() if namespace:
                table.drop_namespace(connection, namespace)
                self._changed.pop(labels, None)
                self._has_deleted = True

    def finish(self) -> None:
        for namespace in self._changed.values():
            table.mark_changed(self._connection, namespace, self._now)
        if self._has_deleted:
            erasure.mark_rewrite_due(self._connection)

    def _new_namespace(self, labels: tuple[str, ...], is_series: bool) -> Namespace:
        namespace = Namespace(
            id=new_id(),
            agent=self._caller.name,
            project=self._caller.project,
            labels=labels,
            is_series=is_series,
            changed_at=0,
        )
        return table.add_namespace(self._connection, namespace)

    def _put(self, namespace: Namespace, put: Put) -> None:
        key = self._next_key(namespace) if put.append else put.document.key
        earlier = table.identity_at(self._connection, namespace, key)
        if earlier and not put.overwrite:
            return
        new = (0, None if namespace.is_series else new_id(), self._now)
        number, document_id, created_at, *_ = earlier or new
        document = replace(
            put.document,
            key=key,
            number=number,
            id=document_id,
            created_at=created_at,
            updated_at=self._now,
        )
        number = table.save(self._connection, self._sealer, namespace, document)
        if embedding := self._embeddings.get(document.search_text):
            save_embedding(self._connection, number, document.search_text, embedding)

    def _next_key(self, namespace: Namespace) -> str:
        last = table.last_key(self._connection, namespace) or "0" * 12
        if not (len(last) == 12 and last.isascii() and last.isdigit()):
            raise VaultError(
                "invalid", "Nothing was stored: this namespace has keys of its own. Give a `key`."
            )
        return f"{int(last) + 1:012}"

    def _move(self, namespace: Namespace | None, key: str, to: str) -> Namespace:
        source = namespace and table.identity_at(self._connection, namespace, key)
        if not namespace or not source or table.identity_at(self._connection, namespace, to):
            raise _conflict("the document to move is gone, or its new key is taken")
        document, is_intact = table.load(self._connection, self._sealer, namespace, source[0])
        if not is_intact:
            raise VaultError(
                "unavailable", "That document was changed outside memvault. Delete it.", "damaged"
            )
        moved = replace(document, key=to, updated_at=self._now)
        require_limits(moved)
        table.save(self._connection, self._sealer, namespace, moved)
        return namespace


def save_embedding(connection: Connection, number: int, text: str, embedding: Embedding) -> None:
    table.save_vectors(
        connection, number, text, embedding.model, embedding.passages, embedding.vectors
    )


def _conflict(cause: str) -> VaultError:
    return VaultError("invalid", f"Nothing was stored: {cause}. Read it again.", "conflict")
