-- +goose Up

-- The audit log is first written to a file, and moved here in batches. This one row names
-- the last line that was moved, so that none is moved twice after a crash.
CREATE TABLE audit_journal (last_saved INTEGER NOT NULL) STRICT;
INSERT INTO audit_journal VALUES (0);
