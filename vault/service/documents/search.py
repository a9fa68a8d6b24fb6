"""An agent's documents under a namespace: in the order of storing, or by meaning."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from memvault.types import DocumentMatches
from vault.model.documents import Namespace
from vault.model.errors import VaultError
from vault.recall.entries import Embedding
from vault.recall.terms import terms_of
from vault.service.caller import Caller
from vault.service.documents.access import reading
from vault.service.documents.reading import PAGE_BYTES, present
from vault.service.documents.writing import save_embedding
from vault.service.vault import Vault
from vault.store.own_documents import OwnDocuments

_CATCH_UP_SECONDS = 20
"""After a restore or a change of model, each search embeds for at most this long."""


def search(
    vault: Vault, caller: Caller, prefix: Sequence[str], query: str | None, offset: int, limit: int
) -> DocumentMatches:
    """Documents that are not indexed come last, with no score."""
    wanted = vault.index.embed_query(query) if query else None
    if wanted is not None:
        _embed_the_rest(vault, caller, prefix, wanted.model)
    found: DocumentMatches = {"items": [], "more": False}
    with reading(vault, caller) as own:
        namespaces = own.namespaces_under(prefix)
        scores = _scores(own, namespaces, query, wanted) if query else {}
        listed: Iterator[tuple[Namespace, int]] = (
            (namespace, number) for namespace in namespaces for number in own.numbers_in(namespace)
        )
        if scores:
            listed = iter(sorted(listed, key=lambda entry: -scores.get(entry[1], -2)))
        size = 0
        for namespace, number in islice(listed, offset, None):
            if len(found["items"]) == limit or size >= PAGE_BYTES:
                found["more"] = True
                break
            item = present(namespace, own.load(namespace, number))
            found["items"].append({**item, "score": scores.get(number)})
            size += item["size"] + len(item["metadata"])
    return found


def _scores(
    own: OwnDocuments, namespaces: list[Namespace], query: str, wanted: Embedding | None
) -> dict[int, float]:
    """The cosine of each document's best passage. With no model, the share of the query's words."""
    model = wanted.model if wanted else None
    rows = [row for namespace in namespaces for row in own.vectors_in(namespace, model)]
    if wanted is None:
        words = set(terms_of(query))
        return {
            number: len(words.intersection(terms_of(text))) / (len(words) or 1)
            for number, _, _, text in rows
        }
    direction = wanted.matrix()[0]
    return {
        number: float((Embedding(wanted.model, passages, vectors).matrix() @ direction).max())
        for number, passages, vectors, _ in rows
        if vectors is not None
    }


def _embed_the_rest(vault: Vault, caller: Caller, prefix: Sequence[str], model: str) -> None:
    with reading(vault, caller) as own:
        waiting = [
            (number, text)
            for namespace in own.namespaces_under(prefix)
            for number, _, vectors, text in own.vectors_in(namespace, model)
            if vectors is None
        ]
    made, deadline = [], time.monotonic() + _CATCH_UP_SECONDS
    for number, text in waiting:
        if time.monotonic() > deadline or vault.closing.is_set():
            break
        if embedding := vault.index.embed(text):
            made.append((number, text, embedding))
    if made:
        # A full disk can still be searched.
        with suppress(VaultError), vault.database.write() as connection:
            for number, text, embedding in made:
                save_embedding(connection, number, text, embedding)
