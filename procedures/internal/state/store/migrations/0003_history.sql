-- +goose Up

-- One row for each file that we created, replaced or deleted. It holds the
-- earlier version, and of the new one only a hash. Ids are never reused,
-- because audit rows point to them.
CREATE TABLE file_history (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    server     TEXT    NOT NULL,
    at         INTEGER NOT NULL, -- Unix milliseconds
    path       TEXT    NOT NULL,
    action     TEXT    NOT NULL,
    procedure  TEXT    NOT NULL,
    who        TEXT    NOT NULL,
    device     TEXT    NOT NULL,
    undoes     INTEGER NOT NULL, -- 0 unless this change was an undo
    after_hash TEXT    NOT NULL, -- empty if the file was deleted
    size       INTEGER NOT NULL, -- of diff and before
    binary     INTEGER NOT NULL,
    diff_cut   INTEGER NOT NULL,
    diff       TEXT    NOT NULL,
    mode       INTEGER NOT NULL,
    before     BLOB
) STRICT;

-- Lets pruning add up sizes without reading the contents.
CREATE INDEX file_history_sizes ON file_history (id, size, at);
