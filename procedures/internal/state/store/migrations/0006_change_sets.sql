-- +goose Up

-- A change of several files is one row for each. The first row's id names the
-- change, and the others point to it. Each older row is a change of its own.
ALTER TABLE file_history ADD COLUMN part_of INTEGER; -- NULL in a first row

-- Made before the row has an id, so that a change which a crash cut short can be found.
ALTER TABLE file_history ADD COLUMN token TEXT; -- only in a first row

CREATE INDEX file_history_parts ON file_history (part_of) WHERE part_of IS NOT NULL;
CREATE INDEX file_history_tokens ON file_history (token) WHERE token IS NOT NULL;

-- Half a change must never be listed or undone.
-- +goose StatementBegin
CREATE TRIGGER file_history_whole AFTER DELETE ON file_history WHEN old.part_of IS NULL BEGIN
    DELETE FROM file_history WHERE part_of = old.id;
END;
-- +goose StatementEnd
