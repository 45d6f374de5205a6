package history

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// An Entry is one change to one file.
type Entry struct {
	ID            int64     `json:"id"`
	At            time.Time `json:"at"`
	Path          string    `json:"path"`
	Action        string    `json:"action" jsonschema_description:"created, updated or deleted."`
	Procedure     string    `json:"procedure"`
	Who           string    `json:"who"`
	Device        string    `json:"device"`
	Undoes        int64     `json:"undoes,omitempty" jsonschema_description:"The entry that this change undid."`
	CanUndo       bool      `json:"canUndo" jsonschema_description:"The file is still as this change left it."`
	Binary        bool      `json:"binary,omitempty" jsonschema_description:"There is no diff, but undo works."`
	Diff          string    `json:"diff"`
	DiffTruncated bool      `json:"diffTruncated,omitempty"`
}

// A Filter picks entries. Limit is required.
type Filter struct {
	ID     int64
	Paths  []string // absolute; any of them
	Before int64    // an id
	Limit  int
}

// List returns entries, newest first, and whether there are older ones.
func (l *Log) List(ctx context.Context, files *workspace.Workspace, filter Filter) (entries []Entry, more bool, err error) {
	paths, err := json.Marshal(filter.Paths)
	if err != nil {
		return nil, false, err
	}
	rows, err := l.db.Read.QueryContext(ctx, `
		SELECT id, at, path, action, procedure, who, device, undoes, binary, diff, diff_cut, after_hash
		FROM file_history
		WHERE server = ?1 AND ?2 IN (0, id) AND (?3 = 'null' OR path IN (SELECT value FROM json_each(?3))) AND (?4 = 0 OR id < ?4)
		ORDER BY id DESC LIMIT ?5`, l.server, filter.ID, string(paths), filter.Before, filter.Limit+1)
	if err != nil {
		return nil, false, err
	}
	defer rows.Close()
	versions := map[string]string{}
	for rows.Next() {
		if len(entries) == filter.Limit {
			return entries, true, nil
		}
		var e Entry
		var at int64
		var left string
		if err := rows.Scan(&e.ID, &at, &e.Path, &e.Action, &e.Procedure, &e.Who, &e.Device, &e.Undoes, &e.Binary, &e.Diff, &e.DiffTruncated, &left); err != nil {
			return nil, false, err
		}
		if _, known := versions[e.Path]; !known {
			versions[e.Path] = currentVersion(files, e.Path)
		}
		e.At, e.CanUndo = time.UnixMilli(at).UTC(), versions[e.Path] == left
		entries = append(entries, e)
	}
	return entries, false, rows.Err()
}

func currentVersion(files *workspace.Workspace, abs string) string {
	const matchesNothing = "unreadable"
	p, err := files.Resolve("", abs)
	if err != nil {
		return matchesNothing
	}
	data, err := p.Read()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Version(nil)
	case err != nil:
		return matchesNothing
	}
	return Version(&workspace.Content{Data: data})
}
