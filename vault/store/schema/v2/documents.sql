-- Exact storage for agent frameworks. Documents have no ledger events, and do not sync.

CREATE TABLE namespaces (
    number     INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    agent      TEXT NOT NULL,
    project    TEXT NOT NULL,  -- Empty outside any project.
    name       TEXT NOT NULL,  -- Its labels, as a JSON array.
    is_series  INTEGER NOT NULL,
    changed_at INTEGER NOT NULL,
    documents  INTEGER NOT NULL DEFAULT 0,
    bytes      INTEGER NOT NULL DEFAULT 0,
    UNIQUE (agent, project, name)
) STRICT;

-- The large columns come last, so that reading the others skips their overflow pages.
CREATE TABLE documents (
    number      INTEGER PRIMARY KEY,
    namespace   INTEGER NOT NULL,
    key         TEXT NOT NULL,
    id          TEXT,  -- Null in a series, which is only ever forgotten whole.
    bytes       INTEGER NOT NULL,  -- What it counts for against the vault's limit.
    created_at  INTEGER NOT NULL,
    updated_at  INTEGER NOT NULL,
    seal        BLOB NOT NULL,
    format      TEXT NOT NULL,
    metadata    TEXT NOT NULL,
    search_text TEXT NOT NULL,
    value       BLOB NOT NULL,
    UNIQUE (namespace, key)
) STRICT;
CREATE UNIQUE INDEX documents_by_id ON documents (id) WHERE id NOT NULL;

CREATE TABLE recall_document_vectors (
    document INTEGER PRIMARY KEY,
    model    TEXT NOT NULL,
    passages INTEGER NOT NULL,
    vectors  BLOB NOT NULL
) STRICT;

CREATE TABLE document_total (
    one   INTEGER PRIMARY KEY CHECK (one = 1),
    bytes INTEGER NOT NULL
) STRICT;

-- A document is replaced by deleting and inserting it, so these two see every change.
CREATE TRIGGER document_added AFTER INSERT ON documents BEGIN
    UPDATE namespaces SET documents = documents + 1, bytes = bytes + new.bytes
    WHERE number = new.namespace;
    INSERT INTO document_total VALUES (1, new.bytes)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;

CREATE TRIGGER document_removed AFTER DELETE ON documents BEGIN
    UPDATE namespaces SET documents = documents - 1, bytes = bytes - old.bytes
    WHERE number = old.namespace;
    UPDATE document_total SET bytes = bytes - old.bytes;
    DELETE FROM recall_document_vectors WHERE document = old.number;
END;

-- Whether the owner forgot it here, or a bundle or another device says so.
CREATE TRIGGER documents_forgotten AFTER INSERT ON tombstones
WHEN EXISTS (SELECT 1 FROM namespaces WHERE id = new.id)
  OR EXISTS (SELECT 1 FROM documents WHERE id = new.id)
BEGIN
    UPDATE namespaces SET changed_at = changed_at + 1
    WHERE number = (SELECT namespace FROM documents WHERE id = new.id);
    DELETE FROM namespaces
    WHERE number = (SELECT namespace FROM documents WHERE id = new.id) AND documents = 1;
    DELETE FROM documents WHERE id = new.id;
    DELETE FROM documents WHERE namespace = (SELECT number FROM namespaces WHERE id = new.id);
    DELETE FROM namespaces WHERE id = new.id;
END;
