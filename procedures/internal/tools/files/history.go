package files

import (
	"context"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// maxListedDiffBytes bounds each diff in a list; an entry asked for by id has all that was kept.
const maxListedDiffBytes = 2 << 10

const ListHistoryDoc = "List the changes that tools made to files, newest first, with who did it, from which device, and a diff. " +
	"Use it to see what changed and to find the id for history_undo. Long diffs are cut: ask for one entry by id to get more. Scratch files are never kept." + brief.Advice

type listHistoryInput struct {
	game.Target
	Path   string `json:"path,omitempty" validate:"max=4096" jsonschema_description:"Only this file or folder, as in read_file or cfg_read."`
	ID     int64  `json:"id,omitempty" validate:"min=0" jsonschema_description:"Only this entry, with its whole diff."`
	Before int64  `json:"before,omitempty" validate:"min=0" jsonschema_description:"Only entries older than this id, when more was true."`
	Limit  int    `json:"limit,omitempty" default:"20" validate:"min=1,max=200"`
	brief.Option
}

type HistoryPage struct {
	Count   int             `json:"count"`
	Entries []history.Entry `json:"entries"`
	More    bool            `json:"more"`
	Note    string          `json:"note,omitempty"`
	brief.Result
}

func (t Tools) ListHistory(ctx context.Context, in listHistoryInput) (HistoryPage, error) {
	paths, err := in.paths(ctx, t.files)
	if err != nil {
		return HistoryPage{}, err
	}
	filter := history.Filter{ID: in.ID, Paths: paths, Before: in.Before, Limit: in.Limit}
	entries, more, err := t.files.History(ctx, filter)
	if err == nil && in.ID != 0 && len(entries) == 0 {
		err = history.NotFound(in.ID)
	}
	for i := range entries {
		if in.ID == 0 {
			entries[i].Clip(maxListedDiffBytes)
		}
	}
	out := HistoryPage{Count: len(entries), Entries: entries, More: more}
	if len(entries) == 0 && len(paths) > 0 && in.Before == 0 {
		out.Note = "no entry names " + strings.Join(paths, " or ") + "; the history has only what these tools changed, until it expires"
	}
	return out, err
}

// paths reads Path both as the file tools and as the cfg tools would. One that
// names nothing there, as core.cfg does, is also looked for under the other roots.
func (in listHistoryInput) paths(ctx context.Context, files *workspace.Workspace) (paths []string, err error) {
	if in.Path == "" {
		return nil, nil
	}
	for _, base := range []workspace.Root{workspace.Cfg, workspace.Scripting} {
		var p workspace.Path
		if p, err = files.Resolve(ctx, base, in.Path); err != nil {
			continue
		}
		paths = append(paths, p.Abs)
		if isPlain(in.Path, p) && !p.Exists(ctx) {
			if meant, found := p.Namesake(ctx); found {
				paths = append(paths, meant.Abs)
			}
		}
	}
	if len(paths) == 0 {
		return nil, err
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

const UndoDoc = "Put files back as they were before one change. Refused if one has changed since: undo the later entries first. " +
	"The undo is an entry too, so it can be undone. Only the files change: reload the plugin or exec the cfg for it to take effect." + brief.Advice

type undoHistoryInput struct {
	game.Target
	ID int64 `json:"id" validate:"required,min=1" jsonschema_description:"From history_list, or the result of the change."`
	brief.Option
}

type UndoneChange struct {
	OK bool `json:"ok"`
	workspace.Undone
	brief.Result
}

func (t Tools) Undo(ctx context.Context, in undoHistoryInput) (UndoneChange, error) {
	undone, err := t.files.Undo(ctx, in.ID)
	return UndoneChange{OK: true, Undone: undone}, err
}
