"""Scope, enforced by the database.

An agent's reads run on a connection whose authorizer allows only the views below, so a query that
forgets its WHERE still gets nothing but that agent's rows. Agents never supply SQL.
"""

import sqlcipher3

from vault.model.record import OWNER
from vault.model.scope import Viewer
from vault.store.cipher import Connection

NOBODY = Viewer(agent="", temporary=True)

# `viewer` is deterministic, so SQLite calls it once for each run of a statement, not for each row.
_IN_SCOPE = """
    NOT viewer('temporary')
    AND (r.sensitivity = 'public' OR NOT viewer('shared'))
    AND (r.project IS NULL OR r.project = viewer('project')
         OR (viewer('agent') IS NULL AND viewer('project') IS NULL))
    AND (viewer('agent') IS NULL OR (
        (r.source = viewer('agent') OR NOT (r.isolated OR viewer('isolated')))
        AND (r.source = viewer('agent') OR viewer('sensitive') OR r.sensitivity != 'sensitive')
        AND (r.for_agent IS NULL OR r.for_agent = viewer('agent'))
        AND (viewer('profile')
             OR r.kind NOT IN ('preference', 'personal', 'relationship', 'correction'))
        AND (r.kind != 'scratch' OR (r.conversation = viewer('conversation')
                                     AND r.source IN (viewer('agent'), 'owner')))
    ))
"""
_REVISED_LABELS = ", ".join(
    f"json_extract(content, '$.{name}') AS {name}"
    for name in (
        "project",
        "kind",
        "sensitivity",
        "source",
        "isolated",
        "for_agent",
        "conversation",
    )
)
# The newest link that the viewer can follow. A later revision of the older record settles it.
_DOUBTED_BY = f"""
    SELECT n.id FROM doubts CROSS JOIN records AS n ON n.id = doubts.newer
    WHERE doubts.older = r.id AND n.revised_at >= r.revised_at
      AND n.status IN ('proposed', 'confirmed', 'recorded') AND NOT (n.held OR n.hidden)
      AND coalesce(n.expires_at > now(), TRUE) AND coalesce(n.lapses_at > now(), TRUE)
      AND n.id NOT IN quarantine AND {_IN_SCOPE.replace("r.", "n.")}
    ORDER BY n.number DESC LIMIT 1
"""
_VIEWS = {
    "visible": f"""
        SELECT r.*, (r.status = 'confirmed' AND EXISTS (
            SELECT 1 FROM records AS change
            WHERE change.supersedes = r.id AND change.held AND change.status = 'proposed'
              AND NOT change.hidden AND coalesce(change.lapses_at > now(), TRUE)
              AND coalesce(change.expires_at > now(), TRUE)
        )) AS disputed,
        iif(r.shelf IS NULL, NULL, ({_DOUBTED_BY})) AS doubted_by
        FROM records AS r
        WHERE {_IN_SCOPE} AND (viewer('agent') IS NULL OR NOT (
            r.held OR r.hidden OR r.status = 'rejected' OR r.id IN quarantine
        ))""",
    # One empty row for each decision that waits for the owner: enough to count, and no more.
    "waiting": f"""
        SELECT 1 AS one FROM records AS r INDEXED BY records_waiting
        WHERE ((r.held AND r.status = 'proposed') OR r.forget_requested) AND {_IN_SCOPE}
          AND (r.forget_requested OR min(coalesce(r.lapses_at > now(), TRUE),
                                         coalesce(r.expires_at > now(), TRUE)))""",
    # An earlier wording may have been more private than the record is now.
    "visible_revisions": f"""
        SELECT record, stamp, seal, content FROM (SELECT *, {_REVISED_LABELS} FROM revisions) AS r
        WHERE {_IN_SCOPE} AND EXISTS (SELECT 1 FROM visible WHERE id = r.record)""",
    "visible_attachments": "SELECT * FROM attachments WHERE EXISTS "
    "(SELECT 1 FROM visible WHERE id = attachments.record)",
    "own_namespaces": f"""
        SELECT * FROM namespaces
        WHERE agent = coalesce(viewer('agent'), '{OWNER}')
          AND project = coalesce(viewer('project'), '')
          AND NOT viewer('shared') AND NOT viewer('temporary')""",
    "own_documents": "SELECT * FROM documents WHERE EXISTS "
    "(SELECT 1 FROM own_namespaces WHERE number = documents.namespace)",
    "own_document_vectors": "SELECT * FROM recall_document_vectors WHERE EXISTS "
    "(SELECT 1 FROM own_documents WHERE number = document)",
}


class ScopedConnection:
    """A connection whose views show what `viewer` may see at the time `now`."""

    def __init__(self, connection: Connection, *, confined: bool) -> None:
        self.connection = connection
        self.viewer = NOBODY
        self.now = 0
        self.loan = 0
        """Counts the blocks that have ended, so that a reader cannot outlive its own."""
        connection.create_function(
            "viewer", 1, lambda name: getattr(self.viewer, name), deterministic=True
        )
        connection.create_function("now", 0, lambda: self.now, deterministic=True)
        for name, query in _VIEWS.items():
            connection.execute(f"CREATE TEMP VIEW {name} AS {query}")
        if confined:
            connection.set_authorizer(_authorize)

    def freeze(self) -> None:
        """Read one moment's state from here to the end of the loan."""
        self.connection.execute("BEGIN")


def _authorize(
    action: int, table: str | None, _column: str | None, _database: str | None, view: str | None
) -> int:
    if action == sqlcipher3.SQLITE_READ:
        allowed = table in _VIEWS or view in _VIEWS or table == "json_each"
    else:
        allowed = action in (
            sqlcipher3.SQLITE_SELECT,
            sqlcipher3.SQLITE_FUNCTION,
            sqlcipher3.SQLITE_TRANSACTION,
        )
    return int(sqlcipher3.SQLITE_OK if allowed else sqlcipher3.SQLITE_DENY)
