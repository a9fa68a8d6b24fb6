"""A line is a record with all the records that replace it, or propose to."""

from vault.store.cipher import Connection

_FIRST_OF_LINE = """
    WITH RECURSIVE older(id, depth) AS (
        VALUES (?, 0) UNION ALL
        SELECT supersedes, depth + 1 FROM records JOIN older USING (id)
        WHERE supersedes IS NOT NULL AND depth < 10000
    ) SELECT id FROM older ORDER BY depth DESC LIMIT 1"""
IN_LINE = """id IN (
    WITH RECURSIVE line(id) AS (
        VALUES (?) UNION SELECT records.id FROM records JOIN line ON supersedes = line.id
    ) SELECT id FROM line)"""
_DEVICES_IN_LINE = f"""
    SELECT count(DISTINCT substr(value, 18, 16))
    FROM records, json_each(json_array(revision, standing_stamp)) WHERE records.{IN_LINE}"""


def first_of_line(connection: Connection, record_id: str) -> str:
    return str(connection.execute(_FIRST_OF_LINE, (record_id,)).fetchone()[0])


def count_devices(connection: Connection, first: str) -> int:
    """How many devices wrote to the line that starts at `first`."""
    return int(connection.execute(_DEVICES_IN_LINE, (first,)).fetchone()[0])


def has_successor(connection: Connection, record_id: str) -> bool:
    query = "SELECT 1 FROM records WHERE supersedes = ?"
    return connection.execute(query, (record_id,)).fetchone() is not None


def first_revision(connection: Connection, record_id: str, not_before: str) -> str | None:
    query = "SELECT min(stamp) FROM revisions WHERE record = ? AND stamp >= ?"
    stamp: str | None = connection.execute(query, (record_id, not_before)).fetchone()[0]
    return stamp
