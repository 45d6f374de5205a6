package procedures

import (
	"cmp"
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const (
	defaultHistoryLimit = 20
	// maxListedDiffBytes bounds each diff in a list; an entry asked for by id has all that was kept.
	maxListedDiffBytes = 2 << 10
)

const listHistoryDoc = "List the files that any tool created, overwrote or deleted, newest first, with who did it, from which device, and a diff. " +
	"Use it to see what changed and to find the id for history_undo. Long diffs are cut: ask for one entry by id to get more. Scratch files are never kept."

type listHistoryInput struct {
	target
	Path   string `json:"path,omitempty" validate:"max=4096" jsonschema_description:"Only this file; absolute, or relative to the scripting or cfg folder."`
	ID     int64  `json:"id,omitempty" validate:"min=0" jsonschema_description:"Only this entry, with its whole diff."`
	Before int64  `json:"before,omitempty" validate:"min=0" jsonschema_description:"Only entries older than this id, when more was true."`
	Limit  int    `json:"limit,omitempty" validate:"omitempty,min=1,max=200" jsonschema_description:"Default 20."`
}

type historyPage struct {
	Count   int             `json:"count"`
	Entries []history.Entry `json:"entries"`
	More    bool            `json:"more"`
}

func listHistory(ctx context.Context, s *gameServer, in listHistoryInput) (historyPage, error) {
	paths, err := in.paths(s.files)
	if err != nil {
		return historyPage{}, err
	}
	filter := history.Filter{ID: in.ID, Paths: paths, Before: in.Before, Limit: cmp.Or(in.Limit, defaultHistoryLimit)}
	entries, more, err := s.history.List(ctx, s.files, filter)
	if err == nil && in.ID != 0 && len(entries) == 0 {
		err = history.NotFound(in.ID)
	}
	for i := range entries {
		if diff, cut := textfile.Clip(entries[i].Diff, maxListedDiffBytes); cut && in.ID == 0 {
			entries[i].Diff, entries[i].DiffTruncated = diff, true
		}
	}
	return historyPage{len(entries), entries, more}, err
}

// paths reads Path both as the file tools and as the cfg tools would.
func (in listHistoryInput) paths(files *workspace.Workspace) (paths []string, err error) {
	if in.Path == "" {
		return nil, nil
	}
	for _, base := range []workspace.Root{workspace.Cfg, workspace.Scripting} {
		var p workspace.Path
		if p, err = files.Resolve(base, in.Path); err == nil {
			paths = append(paths, p.Abs)
		}
	}
	if len(paths) == 0 {
		return nil, err
	}
	return paths, nil
}

const undoHistoryDoc = "Put a file back as it was before one entry of history_list. Refused if the file has changed since: undo the later entries first. " +
	"The undo is an entry too, so it can be undone. Only the file changes: reload the plugin or exec the cfg for it to take effect."

type undoHistoryInput struct {
	target
	ID int64 `json:"id" validate:"required,min=1" jsonschema_description:"From history_list."`
}

type undoneChange struct {
	OK bool `json:"ok"`
	history.Undone
}

func undoHistory(ctx context.Context, s *gameServer, in undoHistoryInput) (undoneChange, error) {
	undone, err := s.history.Undo(ctx, s.files, in.ID)
	return undoneChange{true, undone}, err
}
