-- Credentials and spending belong to this device. None of these rows is exported or synced.

CREATE INDEX records_approvals ON records (project) WHERE kind = 'approval';

-- A digest of each set of terms that this vault issued. Only those can be spent here.
CREATE TABLE issued_terms (digest BLOB PRIMARY KEY, account TEXT NOT NULL) WITHOUT ROWID;

-- Amounts are decimal strings, and are added up outside SQL, which would use floats.
CREATE TABLE balances (
    account TEXT NOT NULL,
    currency TEXT NOT NULL,  -- '' for none
    spent TEXT NOT NULL,
    used INTEGER NOT NULL,
    PRIMARY KEY (account, currency)
) WITHOUT ROWID;

-- Each request to `authorize`. The last four columns are null unless it was allowed.
CREATE TABLE authorizations (
    agent TEXT NOT NULL,
    request_id TEXT NOT NULL,
    request_mac BLOB NOT NULL,
    at INTEGER NOT NULL,
    account TEXT,
    amount TEXT,
    currency TEXT,
    reply TEXT,
    PRIMARY KEY (agent, request_id)
) WITHOUT ROWID;
CREATE INDEX authorizations_by_account ON authorizations (account, at);

-- A credential's value is in the OS keyring, under `entry`, and never here.
CREATE TABLE credentials (
    name TEXT PRIMARY KEY,
    entry TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    last_used_at INTEGER
) WITHOUT ROWID;

CREATE TABLE credential_uses (
    credential TEXT NOT NULL,
    label TEXT NOT NULL,
    agent TEXT NOT NULL,
    project TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    command TEXT NOT NULL,  -- JSON, the fields of vault.keys.commands.Command
    PRIMARY KEY (agent, project, credential, label)
) WITHOUT ROWID;
