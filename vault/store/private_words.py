"""Digests of the words that a conversation's replies must not repeat."""

from collections.abc import Hashable, Iterable

from vault.store.cipher import Connection


def load(connection: Connection, conversation: bytes) -> list[tuple[bytes, bool]]:
    query = "SELECT digest, is_lasting FROM private_words WHERE conversation = ?"
    return list(connection.execute(query, (conversation,)))


def save(
    connection: Connection, conversation: bytes, words: Iterable[tuple[Hashable, bool]], now: int
) -> None:
    connection.execute("DELETE FROM private_words WHERE conversation = ?", (conversation,))
    connection.executemany(
        "INSERT OR REPLACE INTO private_words VALUES (?, ?, ?, ?)",
        [(conversation, digest, is_lasting, now) for digest, is_lasting in words],
    )


def drop_before(connection: Connection, instant: int) -> None:
    connection.execute("DELETE FROM private_words WHERE noted_at < ?", (instant,))
