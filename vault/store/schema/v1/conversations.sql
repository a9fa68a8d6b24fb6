-- One writer's conversation in one project. Two agents that pick the same id share nothing.
CREATE TABLE conversations (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    source TEXT NOT NULL,
    project TEXT NOT NULL,  -- '' for none
    opened_at INTEGER NOT NULL,
    active_at INTEGER NOT NULL,
    closed_at INTEGER,
    proposals INTEGER NOT NULL DEFAULT 0,
    summary TEXT,  -- a record's id
    handoff TEXT,  -- a record's id
    UNIQUE (id, source, project)
);
CREATE INDEX conversations_open ON conversations (number) WHERE closed_at IS NULL;
CREATE INDEX conversations_by_handoff ON conversations (handoff) WHERE handoff IS NOT NULL;

-- The records that triage proposed.
CREATE TABLE extractions (record TEXT PRIMARY KEY, conversation INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX extractions_by_conversation ON extractions (conversation);

-- A keyed digest of each plain statement in a user's turn, to notice when it is made again.
CREATE TABLE statements (
    digest BLOB NOT NULL,
    turn TEXT NOT NULL,
    PRIMARY KEY (digest, turn)
) WITHOUT ROWID;
CREATE INDEX statements_by_turn ON statements (turn);

-- Look-alikes of which the owner wants both. `first` is the lesser id.
CREATE TABLE kept_pairs (
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;
