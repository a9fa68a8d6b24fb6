-- What merging needs to know beyond the records. See sync/state.

-- What else goes when a tombstone meets records that were made elsewhere in the meantime.
-- A tombstone with no row here takes only its own record.
CREATE TABLE tombstone_reach (
    id TEXT PRIMARY KEY,
    reach TEXT NOT NULL,
    spares TEXT NOT NULL  -- JSON: ids within that reach which were knowingly kept
) WITHOUT ROWID;

-- When each identity that can travel was last linked to its project. The later link wins.
CREATE TABLE identity_stamps (
    identity TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    stamp TEXT NOT NULL
) WITHOUT ROWID;

-- What the shared folder holds. See sync/folder/index.py. All three are empty while sync is off.

CREATE TABLE sync_segments (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    member TEXT NOT NULL,
    folder_key TEXT NOT NULL,  -- the key's id
    generation INTEGER NOT NULL,
    written_at INTEGER NOT NULL,
    read_at INTEGER NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    items INTEGER NOT NULL,
    kept_because TEXT,         -- why it is not compacted: merged only in part, or lost
    doomed INTEGER NOT NULL    -- it holds something forgotten, and must be replaced
);

-- Everything that travels, the segment that has its latest version, and its changes since.
CREATE TABLE sync_items (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    segment INTEGER,
    changes INTEGER NOT NULL DEFAULT 1,
    UNIQUE (kind, name)
);
CREATE INDEX sync_items_by_segment ON sync_items (segment) WHERE segment IS NOT NULL;
CREATE INDEX sync_items_unpublished ON sync_items (kind) WHERE changes > 0;

-- Every segment that has any version of a record, and how many of its revisions are blank there.
CREATE TABLE sync_mentions (
    record TEXT NOT NULL,
    segment INTEGER NOT NULL,
    blanks INTEGER NOT NULL,
    PRIMARY KEY (record, segment)
) WITHOUT ROWID;
CREATE INDEX sync_mentions_by_segment ON sync_mentions (segment);
CREATE INDEX sync_mentions_with_blanks ON sync_mentions (record) WHERE blanks > 0;

-- Triggers, so that a change is due to be published in the very transaction that makes it.
CREATE VIEW sync_due (kind, name) AS SELECT NULL, NULL;
CREATE TRIGGER sync_due INSTEAD OF INSERT ON sync_due
WHEN EXISTS (SELECT 1 FROM meta WHERE name = 'sync') BEGIN
    INSERT INTO sync_items (kind, name) VALUES (new.kind, new.name)
    ON CONFLICT DO UPDATE SET changes = changes + 1;
END;

CREATE TRIGGER sync_record_added AFTER INSERT ON records WHEN new.kind != 'scratch' BEGIN
    INSERT INTO sync_due VALUES ('record', new.id);
END;
CREATE TRIGGER sync_record_changed AFTER UPDATE ON records WHEN new.kind != 'scratch' BEGIN
    INSERT INTO sync_due VALUES ('record', new.id);
END;
CREATE TRIGGER sync_record_erased AFTER INSERT ON tombstones BEGIN
    INSERT INTO sync_due VALUES ('record', new.id);
    UPDATE sync_segments SET doomed = TRUE
    WHERE number IN (SELECT segment FROM sync_mentions WHERE record = new.id);
END;
CREATE TRIGGER sync_reach_set AFTER INSERT ON tombstone_reach BEGIN
    INSERT INTO sync_due VALUES ('record', new.id);
END;
CREATE TRIGGER sync_fingerprint_added AFTER INSERT ON fingerprints BEGIN
    INSERT INTO sync_due VALUES ('fingerprint', lower(hex(new.fingerprint)));
END;
CREATE TRIGGER sync_fingerprint_changed AFTER UPDATE ON fingerprints
WHEN new.by_owner != old.by_owner BEGIN
    INSERT INTO sync_due VALUES ('fingerprint', lower(hex(new.fingerprint)));
END;
CREATE TRIGGER sync_fingerprint_key_added AFTER INSERT ON fingerprint_keys BEGIN
    INSERT INTO sync_due VALUES ('fingerprint_key', lower(hex(new.key)));
END;
CREATE TRIGGER sync_identity_linked AFTER INSERT ON identity_stamps BEGIN
    INSERT INTO sync_due VALUES ('identity', new.identity);
END;
-- A merge event only vouches for a row of this vault, and tells no other device anything.
CREATE TRIGGER sync_event_added AFTER INSERT ON events WHEN new.action != 'merge' BEGIN
    INSERT INTO sync_due VALUES ('event', new.device || ':' || new.sequence);
END;
