package history

import (
	"context"
	"encoding/json"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// An Entry is one change, to one file or to several.
type Entry struct {
	ID        int64     `json:"id"`
	At        time.Time `json:"at"`
	Path      string    `json:"path"`
	Action    string    `json:"action" jsonschema_description:"created, updated or deleted."`
	Others    []Part    `json:"others,omitempty" jsonschema_description:"Further files of the same change."`
	Procedure string    `json:"procedure"`
	Who       string    `json:"who"`
	Device    string    `json:"device"`
	Package   string    `json:"package,omitempty" jsonschema_description:"The package that this change installed, upgraded or removed."`
	Undoes    int64     `json:"undoes,omitempty" jsonschema_description:"The entry that this change undid."`
	UndoneBy  int64     `json:"undoneBy,omitempty"`
	CanUndo   bool      `json:"canUndo" jsonschema_description:"Each file is still as this change left it."`
	Diff
}

// A Part is what a change did to one of its files.
type Part struct {
	Path   string `json:"path"`
	Action string `json:"action"`
}

// A Filter picks entries. Limit is required.
type Filter struct {
	ID     int64
	Paths  []string // absolute; an entry must have changed one of them, or a file below one
	Before int64    // an id
	Limit  int
	// Since and Until are inclusive, and apply unless Until is zero.
	Since, Until time.Time
}

// List returns entries, newest first, and whether there are older ones. isAt
// says whether a file is now at a version, which decides [Entry.CanUndo].
func (l *Log) List(ctx context.Context, filter Filter, isAt func(path, version string) bool) (entries []Entry, more bool, err error) {
	entries, left, err := l.read(ctx, filter)
	if more = len(entries) > filter.Limit; more {
		entries = entries[:filter.Limit]
	}
	for i, e := range entries {
		for path, version := range left[e.ID] {
			entries[i].CanUndo = entries[i].CanUndo && isAt(path, version)
		}
	}
	return entries, more, err
}

// undoneBy selects the undo of a row of file_history, unless that was undone in its turn.
const undoneBy = `(
	SELECT coalesce(max(u.id), 0) FROM file_history u WHERE u.undoes = file_history.id AND u.undoes != 0 AND u.part_of IS NULL
		AND NOT EXISTS (SELECT 1 FROM file_history redo WHERE redo.undoes = u.id AND redo.undoes != 0))`

// read returns one entry more than the limit, and the versions that each entry left.
func (l *Log) read(ctx context.Context, filter Filter) (entries []Entry, left map[int64]map[string]string, err error) {
	paths, err := json.Marshal(filter.Paths)
	if err != nil {
		return nil, nil, err
	}
	rows, err := l.db.Read.QueryContext(ctx, `
		WITH named AS (
			SELECT coalesce(part_of, h.id) AS id FROM file_history h, json_each(?3)
			WHERE substr(h.path, 1, length(value) + 1) IN (value, value || '/', value || '\')),
		chosen AS (
			SELECT id FROM file_history
			WHERE server = ?1 AND ?2 IN (0, id) AND (?4 = 0 OR id < ?4) AND (?3 = 'null' OR id IN named) AND part_of IS NULL
				AND (?6 OR at BETWEEN ?7 AND ?8)
			ORDER BY id DESC LIMIT ?5)
		SELECT coalesce(part_of, id) AS entry, at, path, action, procedure, who, device, undoes, `+undoneBy+`, binary, diff, diff_cut, after_hash,
			coalesce(p.name, ''), p.name IS NULL OR p.after = coalesce((SELECT receipt FROM packages WHERE server = ?1 AND name = p.name), '')
		FROM file_history LEFT JOIN package_changes p ON p.change = id WHERE id IN chosen OR part_of IN chosen
		ORDER BY entry DESC, id`, l.server, filter.ID, string(paths), filter.Before, filter.Limit+1,
		filter.Until.IsZero(), filter.Since.UnixMilli(), filter.Until.UnixMilli())
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	left = map[int64]map[string]string{}
	for rows.Next() {
		var e Entry
		var at int64
		var version string
		if err := rows.Scan(&e.ID, &at, &e.Path, &e.Action, &e.Procedure, &e.Who, &e.Device, &e.Undoes, &e.UndoneBy, &e.Binary, &e.Text, &e.Truncated, &version, &e.Package, &e.CanUndo); err != nil {
			return nil, nil, err
		}
		if left[e.ID] == nil {
			e.At = time.UnixMilli(at).UTC()
			entries, left[e.ID] = append(entries, e), map[string]string{}
		} else {
			first := &entries[len(entries)-1]
			first.Others = append(first.Others, Part{e.Path, e.Action})
			first.add(e.Diff)
		}
		left[e.ID][e.Path] = version
	}
	return entries, left, rows.Err()
}

// Files returns the files of a change, with their earlier versions and without their diffs.
func (l *Log) Files(ctx context.Context, id int64) (files []File, err error) {
	rows, err := l.db.Read.QueryContext(ctx, `
		SELECT path, action, after_hash, mode, before, before_hash FROM file_history
		WHERE server = ?1 AND (id = ?2 AND part_of IS NULL OR part_of = ?2) ORDER BY id`, l.server, id)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var file File
		if err := rows.Scan(&file.Path, &file.Action, &file.Left, &file.Mode, &file.Before, &file.Spooled); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	if err := rows.Err(); err != nil || len(files) > 0 {
		return files, err
	}
	return nil, NotFound(id)
}

// NotFound is the error for an id that names no entry.
func NotFound(id int64) error {
	return router.Errorf(router.NotFound, "id: this server's history has no entry %d; it may have expired", id)
}
