"""A change to a record, and the rows that it adds to and erases from the index's tables."""

from collections.abc import Sequence
from typing import NamedTuple

from vault.model.record import RecordView
from vault.recall.contents import keywords
from vault.recall.contents.catalog import Row
from vault.recall.contents.keywords import IndexedWords
from vault.recall.database import Connection
from vault.recall.entries import Embedding, IndexChange
from vault.recall.selection import facets_of

_MANY = 100


class Effect(NamedTuple):
    """What a change means for the index."""

    number: int
    row: Row | None
    old_words: IndexedWords | None
    new_words: IndexedWords | None
    """Both are None when the words stay the same."""
    drops_vector: bool
    embedding: Embedding | None


def erases_most(connection: Connection, changes: Sequence[IndexChange]) -> bool:
    """Then indexing what stays is quicker than a secure delete of each word that goes."""
    erased = sum(change.after is None for change in changes)
    if erased < _MANY:
        return False
    query = "SELECT count(*) FROM (SELECT 1 FROM records LIMIT ?)"
    return int(connection.execute(query, (erased,)).fetchone()[0]) < erased


def effect_of(change: IndexChange, *, rebuilding: bool = False) -> Effect:
    before, after = _indexed(change.before), _indexed(change.after)
    if rebuilding and before and not after:
        return Effect(before.number, None, None, None, drops_vector=True, embedding=None)
    old, new = (
        keywords.entry_of(record.text, record.tags, record.key) if record else None
        for record in (before, after)
    )
    row = None
    if after and new:
        row = Row(
            after.number,
            facets_of(after),
            after.speaker,
            after.conversation,
            after.created_at,
            after.occurred_at,
            after.deadline,
            after.ended_at,
            new.length,
            new.traits,
        )
    if old == new:
        old = new = None
    drops_vector = before is not None and (
        after is None or (before.text, before.speaker) != (after.text, after.speaker)
    )
    record = change.after or change.before
    embedding = change.embedding if after else None
    return Effect(record.number if record else 0, row, old, new, drops_vector, embedding)


def store(connection: Connection, effects: Sequence[Effect], *, rebuilding: bool = False) -> bool:
    """Returns whether the keywords had to be rebuilt, as after an edit behind the vault's back."""
    added: list[tuple[int, IndexedWords]] = []
    in_step = not rebuilding
    for effect in effects:
        if effect.old_words:
            keywords.insert(connection, added)  # It may be one of these that is changing.
            added.clear()
            in_step &= keywords.delete(connection, effect.number, effect.old_words)
        if effect.new_words:
            added.append((effect.number, effect.new_words))
        if effect.drops_vector:
            connection.execute("DELETE FROM recall_vectors WHERE number = ?", (effect.number,))
        if effect.embedding:
            store_vectors(connection, effect.number, effect.embedding)
    keywords.insert(connection, added)
    if not in_step:
        keywords.rebuild(connection)
    return not in_step


def count_mismatches(connection: Connection) -> int:
    """Records that are not indexed, and entries or vectors that have no record."""
    records = "SELECT number FROM records WHERE status != 'deleted'"
    entries, vectors = "SELECT number FROM recall_entries", "SELECT number FROM recall_vectors"
    return sum(
        int(connection.execute(f"SELECT count(*) FROM ({some} EXCEPT {others})").fetchone()[0])
        for some, others in ((records, entries), (entries, records), (vectors, records))
    )


def store_vectors(connection: Connection, number: int, embedding: Embedding) -> None:
    connection.execute(
        "INSERT OR REPLACE INTO recall_vectors VALUES (?, ?, ?, ?)",
        (number, embedding.model, embedding.passages, embedding.vectors),
    )


def _indexed(record: RecordView | None) -> RecordView | None:
    return None if record is None or record.status == "deleted" else record
