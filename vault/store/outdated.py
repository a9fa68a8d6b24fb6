"""Finds the ended or doubted values that a turn or a summary rests on."""

from collections.abc import Iterable

from vault.store.cipher import Connection
from vault.store.reader import IN_LIST, as_list

_LINKED = f"""
    WITH episode AS (SELECT * FROM records WHERE id {IN_LIST}),
    -- A reply repeats what the turn before it said.
    turn AS (
        SELECT id, iif(speaker = 'assistant', (
            SELECT id FROM records AS earlier
            WHERE conversation = episode.conversation AND number < episode.number AND +kind = 'turn'
            ORDER BY number DESC LIMIT 1
        ), id) AS said FROM episode WHERE kind = 'turn'
    )
    SELECT turn.id AS episode, record AS value FROM turn CROSS JOIN derivations ON source = said
    UNION ALL
    SELECT episode.id, derivations.source FROM episode CROSS JOIN derivations ON record = episode.id
    WHERE episode.kind = 'summary'
"""
_QUERY = f"""
    SELECT linked.episode, r.text FROM ({_LINKED}) AS linked
    CROSS JOIN records AS r ON r.id = linked.value
    WHERE r.kind NOT IN ('turn', 'summary', 'handoff', 'event', 'lesson') AND NOT r.held AND (
        r.status IN ('revoked', 'completed', 'expired', 'rejected') OR r.expires_at <= ?
        OR (r.status = 'superseded' AND r.text_hash IS NOT
            (SELECT text_hash FROM records WHERE id = r.superseded_by))
        OR EXISTS (SELECT 1 FROM doubts CROSS JOIN records AS n ON n.id = newer
                   WHERE older = r.id AND n.revised_at >= r.revised_at AND n.ended_at IS NULL)
    )
"""


def ended_values(
    connection: Connection, episodes: Iterable[str], now: int
) -> list[tuple[str, str]]:
    """Pairs of an episode's id and the text of such a value, whoever may see that text."""
    return list(connection.execute(_QUERY, (as_list(episodes), now)))
