package plugins

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/packages"
)

const maxPackageChanges = 10

type PackageChanges struct {
	Changes []PastPackageChange `json:"changes" jsonschema_description:"The latest ten, newest first."`
}

type PastPackageChange struct {
	ID      int64            `json:"id"`
	At      time.Time        `json:"at"`
	Who     string           `json:"who"`
	Name    string           `json:"name"`
	Before  *packages.Origin `json:"before,omitempty" jsonschema_description:"Absent for a first install."`
	After   *packages.Origin `json:"after,omitempty" jsonschema_description:"Absent for a removal."`
	Undoes  int64            `json:"undoes,omitempty"`
	CanUndo bool             `json:"canUndo"`
}

func (t Tools) PackageChanges(ctx context.Context, _ game.Target) (out PackageChanges, err error) {
	changes, err := t.packages.Changes(ctx, maxPackageChanges)
	for _, c := range changes {
		out.Changes = append(out.Changes, PastPackageChange{c.ID, c.At, c.Who, c.Package, c.Before, c.After, c.Undoes, c.CanUndo})
	}
	return out, err
}

type undoPackageInput struct {
	game.Target
	ID int64 `json:"id" validate:"required,min=1" jsonschema_description:"From packages.changes."`
}

type UndonePackage struct {
	OK            bool                `json:"ok" jsonschema_description:"The files are back in any case. No plugin failed to start."`
	Error         string              `json:"error,omitempty"`
	Note          string              `json:"note,omitempty"`
	RestartNeeded bool                `json:"restartNeeded,omitempty"`
	HistoryID     int64               `json:"historyId"`
	Plugins       []plugin.PluginInfo `json:"plugins,omitempty"`
	Stopped       []plugin.PluginInfo `json:"stopped,omitempty"`
}

func (t Tools) UndoPackage(ctx context.Context, in undoPackageInput) (UndonePackage, error) {
	undone, err := t.packages.Undo(ctx, in.ID)
	out := UndonePackage{
		OK: undone.Failure == "", Error: undone.Failure, RestartNeeded: undone.Restart,
		HistoryID: undone.HistoryID, Plugins: undone.Plugins, Stopped: undone.Stopped,
	}
	if undone.Unreached != nil {
		out.Note = "Only the files are sure to be back. If the game is running, it may keep its plugins until the next map change: " + undone.Unreached.Error()
	}
	return out, err
}
