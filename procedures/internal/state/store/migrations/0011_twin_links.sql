-- +goose Up

-- A second token for the pending link. It means nothing while link_hash is NULL.
ALTER TABLE accounts ADD COLUMN link_twin_hash BLOB;

-- Finds the undo of a change.
CREATE INDEX file_history_undos ON file_history (undoes) WHERE undoes != 0;
