package packages

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/needs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// What a change does to a file.
const (
	conflict  = "conflict"
	kept      = "kept"
	deleted   = "deleted"
	updated   = "updated"
	created   = "created"
	skipped   = "skipped"
	unchanged = "unchanged"
)

// fates is in the order in which a reader needs them.
var fates = []string{conflict, kept, deleted, updated, created, skipped, unchanged}

// A Fate is what a change does to one file.
type Fate struct {
	Path string `json:"path" jsonschema_description:"From the game's folder; for a skipped file, from the archive's top."`
	Fate string `json:"fate" jsonschema_description:"conflict, kept, deleted, updated, created, skipped or unchanged."`
	Why  string `json:"why,omitempty"`
	Diff string `json:"diff,omitempty" jsonschema_description:"From the config that was kept to the package's."`
}

// IsUnchanged reports whether the file is already as it should be.
func (f Fate) IsUnchanged() bool { return f.Fate == unchanged }

// A Plan is all that an install or a removal does.
type Plan struct {
	Name   string
	Origin Origin
	Fates  []Fate
	// Restart says that the game runs the earlier programs until it restarts.
	Restart bool
	Notes   []string
	// Needs are set in a preview: what its plugins need from outside the package.
	Needs []needs.Need

	old, next receipt
	owners    map[string]string
	change    rollout.Package
	builds    map[string]*workspace.Content // of its plugins
	diffRoom  int
}

const (
	maxConfigDiffBytes = 2 << 10
	maxNamedConflicts  = 5
)

func (p *Packages) newPlan(ctx context.Context, name string) (*Plan, receipts, error) {
	all, err := p.receipts(ctx)
	return &Plan{Name: name, old: all[name], owners: all.ownersBut(name), diffRoom: textfile.MaxDiffBytes}, all, err
}

// Replaces returns the installed version, or nil.
func (plan *Plan) Replaces() *Origin { return plan.old.origin() }

// Digest is the same for two plans only if they do the same to each file.
func (plan *Plan) Digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", plan.Name, plan.Origin.SHA256, plan.old.stored, plan.Fates))
	return fmt.Sprintf("%x", sum[:16])
}

// edit replaces a file, or deletes it if content is nil, unless it has changed since it was looked at.
func (plan *Plan) edit(at spot, content *workspace.Content) {
	// A new extension is loaded by the plugin that needs it. No other library is.
	plan.Restart = plan.Restart || isLibrary(at.name) && (at.version != "" || !isUnder(at.name, sourceModDir+"extensions/"))
	plan.change.Edits = append(plan.change.Edits, workspace.Edit{Path: at.path, Make: func(old *workspace.Content) (*workspace.Content, error) {
		if old.Version() != at.version {
			return nil, router.Errorf(router.Conflict, "%s was changed just now, so nothing was done: call again", at.path.Abs)
		}
		return content, nil
	}})
}

// finish adds the dropped files, the notes and the receipt.
func (p *Packages) finish(ctx context.Context, plan *Plan) error {
	if err := p.planDropped(ctx, plan); err != nil {
		return err
	}
	slices.SortStableFunc(plan.Fates, func(a, b Fate) int { return cmp.Compare(slices.Index(fates, a.Fate), slices.Index(fates, b.Fate)) })
	plan.addNotes()
	plan.change.Receipt = history.Receipt{Name: plan.Name, Before: plan.old.stored}
	switch {
	case plan.next.Files == nil:
	case len(plan.change.Edits) == 0 && maps.Equal(plan.old.Files, plan.next.Files) && plan.old.Version == plan.next.Version:
		plan.change.Receipt.After = plan.old.stored // so that the first install can still be undone
	default:
		text, err := json.Marshal(plan.next)
		plan.change.Receipt.After = string(text)
		return err
	}
	return nil
}

func (plan *Plan) addNotes() {
	note := func(when bool, sentence string) {
		if when {
			plan.Notes = append(plan.Notes, sentence)
		}
	}
	core := plan.old.isCore() || plan.next.isCore()
	if core { // its plugins are built for a SourceMod that is not running yet
		plan.change.Plugins, plan.change.Dropped = nil, nil
		plan.Restart = len(plan.change.Edits) > 0
	}
	note(core && plan.Restart, "This is SourceMod or Metamod itself, so no plugin is loaded, unloaded or checked. The game must restart, before its next map change.")
	note(!core && plan.Restart, "The game must restart for the change to the package's extensions or other libraries to take effect.")
	note(slices.ContainsFunc(plan.Fates, func(f Fate) bool { return f.Why == whyCompiler }),
		"The compiler that we run is left as it is, since nothing from a package runs on this machine. Replace it by hand to have the package's.")
	names := plan.next.names()
	note(!slices.ContainsFunc(names, isPlugin) && slices.ContainsFunc(names, func(name string) bool { return hasExtension(name, ".sp") }),
		"The package has sources but no compiled plugin, so none is running yet: apply_plugin builds one.")
}

// Conflicts returns the error that keeps the plan from being carried out, if there is one.
func (plan *Plan) Conflicts() error {
	var named []string
	for _, fate := range plan.Fates {
		if fate.Fate == conflict {
			named = append(named, fmt.Sprintf("%s (%s)", fate.Path, fate.Why))
		}
	}
	if more := len(named) - maxNamedConflicts; more > 0 {
		named = append(named[:maxNamedConflicts], fmt.Sprintf("and %d more, which dryRun lists", more))
	}
	if named == nil {
		return nil
	}
	return router.Errorf(router.Conflict, "nothing was changed, because of a conflict over %s. To upgrade a package, give its name; to replace it, remove it first", strings.Join(named, ", "))
}
