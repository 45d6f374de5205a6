-- +goose Up

-- Times are Unix milliseconds. A server's events are numbered without holes,
-- and received_at never falls as id rises.
CREATE TABLE events (
    server      TEXT    NOT NULL,
    id          INTEGER NOT NULL,
    received_at INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    action      TEXT    NOT NULL,
    payload     TEXT    NOT NULL,
    PRIMARY KEY (server, id)
) STRICT, WITHOUT ROWID;

CREATE INDEX events_by_action ON events (server, action, id);
CREATE INDEX events_by_time ON events (server, received_at, id);

-- How far each server's sources have been read. A row is written in the same
-- transaction as the events it covers.
CREATE TABLE feeds (
    server      TEXT    NOT NULL PRIMARY KEY,
    last_id     INTEGER NOT NULL,
    received_at INTEGER NOT NULL,
    boot        TEXT    NOT NULL,
    seq         INTEGER NOT NULL,
    error_logs  TEXT    NOT NULL,
    recording   INTEGER NOT NULL,
    capturing   INTEGER NOT NULL
) STRICT;

-- One row a minute. players is NULL where the game was not asked or did not answer.
CREATE TABLE trends (
    server  TEXT    NOT NULL,
    minute  INTEGER NOT NULL,
    players INTEGER,
    errors  INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (server, minute)
) STRICT, WITHOUT ROWID;
