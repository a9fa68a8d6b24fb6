-- Times are microseconds since the epoch. Stamps are values of the hybrid logical clock.

CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Each record's current revision and standing. vault/model/record.py explains the columns.
CREATE TABLE records (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    source TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    occurred_at INTEGER NOT NULL,
    policy_version INTEGER NOT NULL,
    project TEXT,
    key TEXT,
    confidence REAL NOT NULL,
    sensitivity TEXT NOT NULL,
    tags TEXT NOT NULL,
    speaker TEXT,
    conversation TEXT,
    expires_at INTEGER,
    supersedes TEXT,
    for_agent TEXT,
    isolated INTEGER NOT NULL,
    batch TEXT,
    revision TEXT NOT NULL,
    parent_revision TEXT,
    revised_by TEXT NOT NULL,
    revised_at INTEGER NOT NULL,
    status TEXT NOT NULL,
    held INTEGER NOT NULL,
    hidden INTEGER NOT NULL,
    hidden_with TEXT,
    forget_requested INTEGER NOT NULL,
    confirmed INTEGER NOT NULL,
    superseded_by TEXT,
    ended_at INTEGER,
    lapses_at INTEGER,
    standing_stamp TEXT NOT NULL,
    text_hash INTEGER NOT NULL,  -- finds duplicates
    salt BLOB NOT NULL,          -- erased with the row, which leaves the ledger's digests blind
    seal BLOB NOT NULL,          -- a MAC of the row, checked before an agent is served it
    -- The long columns come last, so that a filter never walks their overflow pages.
    derived_from TEXT NOT NULL,
    attachments TEXT NOT NULL,
    details TEXT NOT NULL,
    quote TEXT,
    text TEXT NOT NULL,
    -- The part of a briefing that it can stand in. Null when it is not in use.
    shelf TEXT GENERATED ALWAYS AS (
        CASE
            WHEN held OR hidden OR status NOT IN ('proposed', 'confirmed', 'recorded') THEN NULL
            WHEN kind IN ('instruction', 'constraint', 'identity') THEN 'rules'
            WHEN kind IN ('preference', 'personal', 'relationship', 'correction')
                THEN iif(confirmed OR origin != 'inferred', 'profile', NULL)
            WHEN kind IN ('goal', 'task', 'handoff') THEN 'work'
            WHEN kind IN ('fact', 'decision', 'milestone') THEN 'facts'
            WHEN kind IN ('approval', 'scratch') THEN kind
        END
    ) VIRTUAL
);

CREATE INDEX records_on_shelf ON records (shelf, project, confirmed) WHERE shelf IS NOT NULL;
CREATE INDEX records_on_any_shelf ON records (shelf, confirmed) WHERE shelf IS NOT NULL;
CREATE INDEX records_by_text ON records (text_hash) WHERE kind != 'turn';
CREATE INDEX records_by_key ON records (key, project) WHERE key IS NOT NULL;
CREATE INDEX records_by_conversation ON records (conversation) WHERE conversation IS NOT NULL;
CREATE INDEX records_by_batch ON records (batch) WHERE batch IS NOT NULL;
CREATE INDEX records_by_predecessor ON records (supersedes) WHERE supersedes IS NOT NULL;
CREATE INDEX records_by_successor ON records (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX records_hidden_with ON records (hidden_with) WHERE hidden_with IS NOT NULL;
CREATE INDEX records_waiting ON records (project)
    WHERE (held AND status = 'proposed') OR forget_requested;
CREATE INDEX records_in_inbox ON records (number) WHERE status = 'proposed' OR forget_requested;
CREATE INDEX records_lapsing ON records (lapses_at) WHERE lapses_at IS NOT NULL;
CREATE INDEX records_user_turns ON records (occurred_at) WHERE kind = 'turn' AND speaker = 'user';

-- Running totals, so that no screen has to count a large vault.
CREATE TABLE tallies (
    project TEXT NOT NULL,  -- '' for global
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    total INTEGER NOT NULL,
    PRIMARY KEY (project, kind, status)
) WITHOUT ROWID;

-- Every revision but the current one.
CREATE TABLE revisions (
    record TEXT NOT NULL,
    stamp TEXT NOT NULL,
    seal BLOB NOT NULL,
    content TEXT NOT NULL,
    UNIQUE (record, stamp)
);

CREATE TABLE derivations (
    source TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (source, record)
) WITHOUT ROWID;
CREATE INDEX derivations_by_record ON derivations (record);

CREATE TABLE attachments (
    record TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (record, sha256)
);

CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    device TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    stamp TEXT NOT NULL,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    record TEXT,
    status TEXT,
    revision TEXT,
    digest BLOB,
    note TEXT,
    previous BLOB NOT NULL,
    signature BLOB NOT NULL,
    UNIQUE (device, sequence)
);
CREATE INDEX events_by_record ON events (record) WHERE record IS NOT NULL;

CREATE TABLE devices (id TEXT PRIMARY KEY, public_key BLOB NOT NULL) WITHOUT ROWID;

-- Records whose history `check` found to be tampered with.
CREATE TABLE quarantine (record TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE tombstones (id TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE fingerprints (fingerprint BLOB PRIMARY KEY, by_owner INTEGER NOT NULL) WITHOUT ROWID;
-- The keys of fingerprints that came from other vaults. This vault's own is never stored.
CREATE TABLE fingerprint_keys (key BLOB PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE reads (
    number INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    agent TEXT NOT NULL,
    method TEXT NOT NULL,
    records TEXT NOT NULL
);

CREATE TABLE agents (
    name TEXT PRIMARY KEY,
    token_hash BLOB,  -- null once revoked
    grant_terms TEXT NOT NULL,
    muted INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE proposal_counts (
    agent TEXT PRIMARY KEY,
    day INTEGER NOT NULL,
    total INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE projects (name TEXT PRIMARY KEY, excluded INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
-- How folders are recognised: 'marker:…', 'remote:…', 'commit:…' or 'path:…'.
CREATE TABLE project_identities (identity TEXT PRIMARY KEY, project TEXT NOT NULL) WITHOUT ROWID;

-- Answers to requests that carried a request_id. They hold ids, never text.
CREATE TABLE replies (
    caller TEXT NOT NULL,
    request_id TEXT NOT NULL,
    request_mac BLOB NOT NULL,
    at INTEGER NOT NULL,
    reply TEXT NOT NULL,
    PRIMARY KEY (caller, request_id)
) WITHOUT ROWID;
