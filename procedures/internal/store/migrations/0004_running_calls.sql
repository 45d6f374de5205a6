-- +goose Up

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
