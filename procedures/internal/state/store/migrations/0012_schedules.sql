-- +goose Up

-- call is JSON. device is the creator's, and key_id is set if that is a key.
CREATE TABLE schedules (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT    NOT NULL UNIQUE COLLATE NOCASE,
    cron       TEXT    NOT NULL,
    timezone   TEXT    NOT NULL,
    call       TEXT    NOT NULL,
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    device     TEXT    NOT NULL,
    key_id     INTEGER REFERENCES api_keys ON DELETE CASCADE,
    next_at    INTEGER NOT NULL,
    missed     INTEGER NOT NULL DEFAULT 0,
    missed_at  INTEGER NOT NULL DEFAULT 0
) STRICT;

-- at is when the run was due. Its outcome is 'unknown' from its start until it ends.
CREATE TABLE schedule_runs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    schedule_id INTEGER NOT NULL REFERENCES schedules ON DELETE CASCADE,
    at          INTEGER NOT NULL,
    outcome     TEXT    NOT NULL,
    reason      TEXT    NOT NULL
) STRICT;

CREATE INDEX schedule_runs_by_schedule ON schedule_runs (schedule_id);
