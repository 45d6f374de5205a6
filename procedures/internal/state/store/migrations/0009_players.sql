-- +goose Up

-- The search index of events. It starts empty and is filled in the background.
-- A segment covers one server's events from first_id to last_id. It is written
-- once, in several transactions, and counts only when it is ready.
CREATE TABLE search_segments (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    server   TEXT    NOT NULL,
    first_id INTEGER NOT NULL,
    last_id  INTEGER NOT NULL,
    events   INTEGER NOT NULL,
    deleted  INTEGER NOT NULL DEFAULT 0, -- of those events, since
    earliest INTEGER NOT NULL,           -- the least and the greatest of their times
    latest   INTEGER NOT NULL,
    filled   INTEGER NOT NULL,           -- it has no room for more
    ready    INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX search_segments_by_range ON search_segments (server, last_id);

-- Which of a segment's events have a term. The key is the segment's id above 35
-- bits of term: SQLite compares a rowid without reading the rest of a large row.
CREATE TABLE search_terms (key INTEGER PRIMARY KEY, places BLOB NOT NULL) STRICT;

-- +goose StatementBegin
CREATE TRIGGER search_segment_deleted AFTER DELETE ON search_segments BEGIN
    DELETE FROM search_terms WHERE key >= (old.id << 35) AND key < ((old.id + 1) << 35);
END;
-- +goose StatementEnd

-- The index must not cost an upgraded store any of its rows.
UPDATE inherited SET bytes = bytes * 4 / 3;

-- When the switch 'recording' or 'capture' was off. to_at is NULL while it still is.
-- after_id is the last event before that.
CREATE TABLE pauses (
    server   TEXT    NOT NULL,
    switch   TEXT    NOT NULL,
    after_id INTEGER NOT NULL,
    from_at  INTEGER NOT NULL,
    to_at    INTEGER
) STRICT;

CREATE INDEX pauses_by_switch ON pauses (server, switch, from_at);

-- A switch that is off already has been so since the last thing that it let through, at most.
INSERT INTO pauses (server, switch, after_id, from_at)
SELECT server, 'recording',
    coalesce((SELECT max(id) FROM events WHERE server = feeds.server), 0),
    coalesce((SELECT max(received_at) FROM events WHERE server = feeds.server), 0)
FROM feeds WHERE NOT recording;

INSERT INTO pauses (server, switch, after_id, from_at)
SELECT server, 'capture', last_id, coalesce((SELECT max(minute) * 60000 FROM trends WHERE server = feeds.server AND errors > 0), 0)
FROM feeds WHERE NOT capturing;

-- What is known of the latest ban of each target, which the engine's list does not
-- say. A row outlives the events and the audit log, for as long as its ban does.
CREATE TABLE bans (
    server  TEXT    NOT NULL,
    target  TEXT    NOT NULL, -- [U:1:N], or an address
    name    TEXT    NOT NULL,
    reason  TEXT    NOT NULL,
    admin   TEXT    NOT NULL,
    keeper  TEXT    NOT NULL, -- 'engine' or 'sourcebans'
    at      INTEGER NOT NULL,
    minutes INTEGER NOT NULL, -- 0 is for good
    PRIMARY KEY (server, target)
) STRICT, WITHOUT ROWID;
