-- What merging needs to know beyond the records. See sync/state.

-- What else goes when a tombstone meets records that were made elsewhere in the meantime.
-- A tombstone with no row here takes only its own record.
CREATE TABLE tombstone_reach (id TEXT PRIMARY KEY, reach TEXT NOT NULL) WITHOUT ROWID;

-- When each identity that can travel was last linked to its project. The later link wins.
CREATE TABLE identity_stamps (
    identity TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    stamp TEXT NOT NULL
) WITHOUT ROWID;
