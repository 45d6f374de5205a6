-- +goose Up

-- Times are Unix milliseconds. Ids are never reused, because callers, devices
-- and audit entries outlive the rows that they name.
CREATE TABLE accounts (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    name            TEXT    NOT NULL UNIQUE COLLATE NOCASE,
    role            TEXT    NOT NULL,
    created_at      INTEGER NOT NULL,
    password_hash   TEXT    NOT NULL DEFAULT '',
    link_hash       BLOB    UNIQUE,
    link_expires_at INTEGER
) STRICT;

INSERT INTO accounts (id, name, role, created_at) VALUES (1, 'owner', 'admin', unixepoch() * 1000);

CREATE TABLE sessions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    hash       BLOB    NOT NULL UNIQUE,
    address    TEXT    NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    used_at    INTEGER
) STRICT;

CREATE INDEX sessions_by_account ON sessions (account_id);

-- servers holds names joined by commas, and is empty for a key that reaches all.
CREATE TABLE api_keys (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    name       TEXT    NOT NULL COLLATE NOCASE,
    hash       BLOB    NOT NULL UNIQUE,
    prefix     TEXT    NOT NULL,
    role       TEXT    NOT NULL,
    servers    TEXT    NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    used_at    INTEGER,
    UNIQUE (account_id, name)
) STRICT;

-- entry is the whole record as JSON. The other columns are what it is found by;
-- account_id is empty for a caller who was not signed in.
CREATE TABLE audit (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    at         INTEGER NOT NULL,
    account_id TEXT    NOT NULL,
    account    TEXT    NOT NULL,
    server     TEXT    NOT NULL,
    procedure  TEXT    NOT NULL,
    outcome    TEXT    NOT NULL,
    entry      TEXT    NOT NULL
) STRICT;

CREATE INDEX audit_by_account ON audit (account_id);
CREATE INDEX audit_by_time ON audit (at);

-- The mutations that have begun and not ended, with the columns of audit. A row
-- that outlives its process becomes an audit entry whose outcome is unknown.
CREATE TABLE running_calls (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    process    TEXT    NOT NULL,
    at         INTEGER NOT NULL,
    account_id TEXT    NOT NULL,
    account    TEXT    NOT NULL,
    server     TEXT    NOT NULL,
    procedure  TEXT    NOT NULL,
    outcome    TEXT    NOT NULL,
    entry      TEXT    NOT NULL
) STRICT;
