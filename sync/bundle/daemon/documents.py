"""Documents on their way into a bundle, and out of one that the owner accepts as their own."""

import base64
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Literal

from sync.bundle.contents import PortableDocument
from sync.bundle.protocol import DocumentsPage
from vault.model.documents import Document, Namespace
from vault.model.presentation import Json
from vault.model.times import format_time
from vault.service.change import Change
from vault.service.vault import Vault
from vault.store import documents as table
from vault.store.tombstones import is_buried

Outcome = Literal["restored", "unchanged", "forgotten"]

_PAGE_DOCUMENTS = 1000
_PAGE_BYTES = 1024 * 1024


def export_page(
    vault: Vault, is_chosen: Callable[[str | None], bool], cursor: list[int] | None
) -> DocumentsPage:
    """The cursor is a namespace's number, its `changed_at` when it was begun, and a document's."""
    start, begun_at, after = cursor or (0, 0, 0)
    page: DocumentsPage = {"items": [], "damaged": [], "cursor": None}
    size = 0
    with vault.snapshot() as everything:
        connection = everything.connection
        for namespace in table.namespaces_from(connection, start, _PAGE_DOCUMENTS):
            is_resumed = namespace.number == start and after > 0
            if is_resumed:
                namespace = replace(namespace, changed_at=begun_at)
            page["cursor"] = [namespace.number + 1, 0, 0]
            if not is_chosen(namespace.project):
                continue
            for number in table.numbers_in(connection, namespace, after if is_resumed else 0):
                document, is_intact = table.load(connection, vault.sealer, namespace, number)
                if is_intact:
                    page["items"].append(_dumped(namespace, document))
                else:
                    page["damaged"].append(f"{namespace.id}/{number}")
                if (size := size + document.size_in(namespace)) >= _PAGE_BYTES:
                    page["cursor"] = [namespace.number, namespace.changed_at, number]
                    return page
    return page


def restore(change: Change, documents: Iterable[PortableDocument]) -> list[Outcome]:
    """The vault's limit does not apply: a backup can always be restored."""
    return [_restore(change, given) for given in documents]


def _restore(change: Change, given: PortableDocument) -> Outcome:
    connection, document = change.connection, given.as_document()
    if any(is_buried(connection, name) for name in (given.namespace_id, given.id) if name):
        return "forgotten"
    theirs = given.as_namespace()
    ours = table.namespace_by_id(connection, theirs.id) or table.find_namespace(
        connection, theirs.agent, theirs.project, theirs.labels
    )
    if ours is not None and (ours.is_series or theirs.is_series):
        # Two states of a thread or a session cannot be mixed, so the later one wins whole.
        if ours.changed_at > theirs.changed_at:
            return "unchanged"
        if ours.changed_at < theirs.changed_at:
            table.drop_namespace(connection, ours)
            theirs, ours = replace(theirs, project=ours.project, labels=ours.labels), None
    earlier = ours and table.identity_at(connection, ours, document.key)
    if earlier:
        number, _, _, updated_at = earlier
        if updated_at >= document.updated_at:
            return "unchanged"
        document = replace(document, number=number)
    is_in_place = earlier and earlier[1] == document.id
    if document.id and not is_in_place and table.has_document(connection, document.id):
        return "unchanged"  # It has been moved since.
    if ours is None:
        change.ensure_project(theirs.project)
        ours = table.add_namespace(connection, theirs)
    table.save(connection, change.vault.sealer, ours, document)
    if not ours.is_series:
        table.mark_changed(connection, ours, theirs.changed_at)
    return "restored"


def _dumped(namespace: Namespace, document: Document) -> Json:
    return {
        "agent": namespace.agent,
        "project": namespace.project,
        "namespace": list(namespace.labels),
        "namespace_id": namespace.id,
        "namespace_changed_at": format_time(namespace.changed_at),
        "series": namespace.is_series,
        "id": document.id,
        "key": document.key,
        "format": document.format,
        "metadata": document.metadata,
        "search_text": document.search_text,
        "created_at": format_time(document.created_at),
        "updated_at": format_time(document.updated_at),
        "value": base64.b64encode(document.value).decode(),
    }
