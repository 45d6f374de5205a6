-- +goose Up

-- One row for each installed package. Its receipt is JSON that lists its files.
CREATE TABLE packages (
    server  TEXT NOT NULL,
    name    TEXT NOT NULL,
    receipt TEXT NOT NULL,
    PRIMARY KEY (server, name)
) STRICT;

-- One row for each change that installed, upgraded or removed a package. The
-- earlier versions of its files are not in file_history but in dataDir.
CREATE TABLE package_changes (
    change  INTEGER PRIMARY KEY REFERENCES file_history (id) ON DELETE CASCADE,
    spooled INTEGER NOT NULL, -- the size of those earlier versions
    name    TEXT    NOT NULL,
    before  TEXT    NOT NULL, -- receipts; empty where the package is not installed
    after   TEXT    NOT NULL
) STRICT;

-- Names such an earlier version. It is empty in every other row.
ALTER TABLE file_history ADD COLUMN before_hash TEXT NOT NULL DEFAULT '';
