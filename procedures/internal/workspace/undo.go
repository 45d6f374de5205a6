package workspace

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// History returns changes, newest first, and whether there are older ones.
func (w *Workspace) History(ctx context.Context, filter history.Filter) (entries []history.Entry, more bool, err error) {
	if err := w.settleAtStart(ctx); err != nil {
		return nil, false, err
	}
	versions := map[string]string{}
	return w.opts.History.List(ctx, filter, func(abs, version string) bool {
		if _, known := versions[abs]; !known {
			versions[abs] = w.versionAt(ctx, abs)
		}
		return versions[abs] == version
	})
}

func (w *Workspace) versionAt(ctx context.Context, abs string) string {
	for _, roots := range []*Workspace{w.wide, w} {
		if p, err := roots.At(ctx, "", abs); err == nil {
			if version, err := p.Version(ctx); err == nil {
				return version
			}
		}
	}
	return unreadable
}

// Undone is the outcome of an undo.
type Undone struct {
	Path    string   `json:"path"`
	Deleted bool     `json:"deleted" jsonschema_description:"The change had created the file, so it is gone again."`
	Others  []string `json:"others,omitempty" jsonschema_description:"Further files of the same change, which are put back too."`
	UndoID  int64    `json:"undoId" jsonschema_description:"The entry of this undo; undo that to redo the change."`
}

// Undo puts the files of the change id back as they were before it, unless one of them has changed since.
func (w *Workspace) Undo(ctx context.Context, id int64) (undone Undone, err error) {
	if err := w.settleAtStart(ctx); err != nil {
		return Undone{}, err
	}
	files, err := w.opts.History.Files(ctx, id)
	if err != nil {
		return Undone{}, err
	}
	undo := &Pending{workspace: w, undoes: id}
	receipt, token, err := w.opts.History.ReceiptOf(ctx, id)
	if err != nil {
		return Undone{}, err
	} else if receipt != nil {
		undo.Receipt = receipt.Reversed()
	}
	var edits []Edit
	for i, file := range files {
		p, err := w.reach(receipt).At(ctx, "", file.Path)
		if err != nil {
			return Undone{}, err
		}
		edits = append(edits, Edit{p, w.reverse(id, token, file)})
		if i == 0 {
			undone.Path, undone.Deleted = p.Abs, file.Action == history.Created
		} else {
			undone.Others = append(undone.Others, p.Abs)
		}
	}
	undone.UndoID, err = w.change(ctx, undo, edits)
	return undone, err
}

func (w *Workspace) reverse(id int64, token string, file history.File) func(*Content) (*Content, error) {
	return func(now *Content) (*Content, error) {
		switch {
		case now.Version() != file.Left:
			return nil, router.Errorf(router.Conflict, "%s has changed since entry %d, so undoing it would lose newer work; undo the later changes first", file.Path, id)
		case file.Action == history.Created:
			return nil, nil
		case file.Spooled != "":
			return w.spooledBy(token, file.Spooled, file.Mode)
		}
		return &Content{Data: file.Before, Mode: file.Mode}, nil
	}
}
