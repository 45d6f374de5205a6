-- +goose Up

-- What the store does not hold, so that a read can say so: one row for each
-- kind of row and each cause. server is empty for the audit log. The times are
-- those of the first and the last row that is missing, in Unix milliseconds.
CREATE TABLE dropped (
    server   TEXT    NOT NULL,
    kind     TEXT    NOT NULL,
    cause    TEXT    NOT NULL,
    count    INTEGER NOT NULL,
    first_at INTEGER NOT NULL,
    last_at  INTEGER NOT NULL,
    PRIMARY KEY (server, kind, cause)
) STRICT, WITHOUT ROWID;

-- One row: the bytes that the store held before its size had a bound.
CREATE TABLE inherited (bytes INTEGER NOT NULL) STRICT;
INSERT INTO inherited SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size;
