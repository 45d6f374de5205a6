package packages

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Change is an entry of the history that installed, upgraded or removed a package.
type Change struct {
	history.Entry
	// Before and After are nil where the package was not installed.
	Before, After *Origin
}

// Changes returns the latest changes to packages, newest first.
func (p *Packages) Changes(ctx context.Context, limit int) (changes []Change, err error) {
	ids, err := p.Files.PackageChanges(ctx, limit)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		_, before, after, err := p.receiptsAround(ctx, id)
		if err != nil {
			return nil, err
		}
		entries, _, err := p.Files.History(ctx, history.Filter{ID: id, Limit: 1})
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			changes = append(changes, Change{entry, before.origin(), after.origin()})
		}
	}
	return changes, nil
}

func (r receipt) origin() *Origin {
	if r.Files == nil {
		return nil
	}
	return &r.Origin
}

func (p *Packages) receiptsAround(ctx context.Context, id int64) (name string, before, after receipt, err error) {
	stored, err := p.Files.ReceiptOf(ctx, id)
	if err != nil {
		return "", before, after, err
	} else if stored == nil {
		return "", before, after, router.Errorf(router.NotFound, "id: the history has no change to a package with the id %d; it may have expired", id)
	}
	if stored.Before != "" {
		err = json.Unmarshal([]byte(stored.Before), &before)
	}
	if stored.After != "" && err == nil {
		err = json.Unmarshal([]byte(stored.After), &after)
	}
	return stored.Name, before, after, err
}

// Undone is the outcome of [Packages.Undo].
type Undone struct {
	rollout.PackageOutcome
	// Restart says that the game runs the undone programs until it restarts.
	Restart bool
}

// Undo takes back a change, as the history's undo does, and then has the game run the plugins that are back.
func (p *Packages) Undo(ctx context.Context, id int64) (out Undone, err error) {
	out.PackageOutcome, err = p.Rollouts.RevertPackage(ctx, func() (change rollout.Package, undoID int64, err error) {
		name, back, undone, err := p.receiptsAround(ctx, id)
		if err != nil {
			return change, 0, err
		}
		change.Receipt.Name = name
		core := back.isCore() || undone.isCore()
		if out.Restart = core || replacesLibrary(undone, back); !core {
			if change.Plugins, change.Dropped, err = p.pluginsBetween(ctx, undone, back); err != nil {
				return change, 0, err
			}
		}
		done, err := p.Files.Undo(ctx, id)
		return change, done.UndoID, err
	})
	return out, err
}

func replacesLibrary(from, to receipt) bool {
	return slices.ContainsFunc(from.names(), func(name string) bool { return isLibrary(name) && from.Files[name].Version != to.Files[name].Version })
}

// pluginsBetween returns the plugins of the version to, and those that only the version from has.
func (p *Packages) pluginsBetween(ctx context.Context, from, to receipt) (members []rollout.Member, dropped []string, err error) {
	either := receipt{Files: map[string]ownedFile{}}
	maps.Copy(either.Files, from.Files)
	maps.Copy(either.Files, to.Files)
	for _, name := range slices.DeleteFunc(either.names(), func(name string) bool { return !isPlugin(name) }) {
		at, err := p.locate(ctx, either, name)
		if err != nil {
			return nil, nil, err
		}
		was, had := from.Files[name]
		// The undo also brings back a plugin that was there before the package.
		if _, stays := to.Files[name]; stays || was.Found {
			members = append(members, rollout.Member{File: pluginOf(at.name), HadFile: at.version != "", Owned: had})
		} else {
			dropped = append(dropped, pluginOf(at.name))
		}
	}
	return members, dropped, nil
}
