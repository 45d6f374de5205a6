package packages

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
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

func (p *Packages) planInstall(ctx context.Context, r release) (*Plan, error) {
	plan, _, err := p.newPlan(ctx, r.name)
	if err != nil {
		return nil, err
	}
	plan.Origin, plan.Fates, plan.builds = r.origin, slices.Clone(r.skipped), map[string]*workspace.Content{}
	plan.next = receipt{Origin: r.origin, Files: map[string]ownedFile{}}
	for name, content := range r.files {
		plan.next.Files[name] = ownedFile{Version: content.Version()}
	}
	earlier := map[string]string{}
	for _, name := range plan.old.names() {
		earlier[identity(name)] = name
	}
	if shares := slices.ContainsFunc(plan.next.names(), func(name string) bool { return earlier[identity(name)] != "" }); !shares && len(earlier) > 0 && !r.named {
		return nil, router.Errorf(router.Conflict, "the installed package %s has no file in common with this one: give name, as %[1]s to replace it, or another to have both", r.name)
	}
	for _, name := range plan.next.names() {
		was := earlier[identity(name)]
		if was != "" && whenOn(was) != whenOn(name) {
			return nil, router.Errorf(router.Conflict, "the installed version has %s and this one has %s, which may be one file: remove the package first", was, name)
		}
		at, err := p.locate(ctx, plan.next, name)
		if err != nil {
			return nil, err
		}
		if _, same := plan.old.Files[name]; same {
			was = name
		}
		if err := p.planFile(ctx, plan, name, at, plan.old.Files[was], r.files[name]); err != nil {
			return nil, err
		}
	}
	return plan, p.finish(ctx, plan)
}

// planFile decides about one file of the new version. was is zero if the installed version lacks it.
func (p *Packages) planFile(ctx context.Context, plan *Plan, name string, at spot, was ownedFile, content *workspace.Content) error {
	fate, owned := Fate{Path: at.name, Fate: updated}, was.Version != ""
	plan.next.Files[name] = ownedFile{Version: content.Version(), Found: was.Found || !owned && at.version != ""}
	switch owner := plan.owners[identity(name)]; {
	case at.path.IsProgram(ctx):
		delete(plan.next.Files, name)
		fate.Fate, fate.Why = skipped, whyCompiler
	case owner != "":
		fate.Fate, fate.Why = conflict, "it belongs to the package "+owner
	case at.path.ReadOnly():
		fate.Fate, fate.Why = conflict, "it is in a folder that a package may not change"
	case at.version == "":
		fate.Fate = created
	case at.version == content.Version():
		fate.Fate = unchanged
	case at.version == was.Version:
	case isFolder(ctx, at.path):
		fate.Fate, fate.Why = conflict, "the server has a folder of that name"
	case isConfig(name):
		fate.Fate, fate.Why = kept, "the server's copy is its owner's, and differs from the package's"
		if err := plan.addDiff(ctx, &fate, at.path, content); err != nil {
			return err
		}
	case owned:
		fate.Why = "it had been changed on the server; the history has that version"
	default:
		fate.Why = "it was there before, and belonged to no package; the history has that version"
	}
	if fate.Fate == created || fate.Fate == updated {
		plan.edit(at, content)
	}
	if file := pluginOf(at.name); isPlugin(name) {
		if _, err := p.Rollouts.Locate(ctx, file); err != nil {
			return err
		}
		plan.builds[file] = content
		plan.change.Plugins = append(plan.change.Plugins, rollout.Member{File: file, HadFile: at.version != "", Owned: owned})
	}
	plan.Fates = append(plan.Fates, fate)
	return nil
}

func isFolder(ctx context.Context, at workspace.Path) bool {
	info, err := at.Stat(ctx)
	return err == nil && info.IsDir()
}

func (plan *Plan) addDiff(ctx context.Context, fate *Fate, at workspace.Path, content *workspace.Content) error {
	ours, small := content.Load(textfile.MaxBytes)
	theirs, err := at.ReadAtMost(ctx, textfile.MaxBytes)
	if tooLarge, ok := errors.AsType[*router.Error](err); !small || plan.diffRoom <= 0 || ok && tooLarge.Code == router.PayloadTooLarge {
		fate.Why += "; there is no room to show where"
		return nil
	}
	diff := history.DiffOf(fate.Path, theirs, ours)
	if diff.Clip(maxConfigDiffBytes); diff.Truncated {
		fate.Why += "; the diff is cut"
	}
	fate.Diff, plan.diffRoom = diff.Text, plan.diffRoom-len(diff.Text)
	return err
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

func (p *Packages) planRemoval(ctx context.Context, name string) (*Plan, error) {
	plan, all, err := p.newPlan(ctx, name)
	if err == nil {
		_, err = all.find(name)
	}
	if err != nil {
		return nil, err
	}
	plan.Origin = plan.old.Origin
	return plan, p.finish(ctx, plan)
}

// planDropped decides about each file that the package had and is no longer to have.
func (p *Packages) planDropped(ctx context.Context, plan *Plan) error {
	stays, core := map[string]bool{}, plan.old.isCore()
	for name := range plan.next.Files {
		stays[identity(name)] = true
	}
	for _, name := range plan.old.names() {
		if stays[identity(name)] {
			continue
		}
		at, err := p.locate(ctx, plan.old, name)
		if err != nil {
			return err
		}
		fate, was := Fate{Path: at.name, Fate: kept}, plan.old.Files[name]
		switch owner := plan.owners[identity(name)]; {
		case owner != "":
			fate.Why = "it belongs to the package " + owner
		case at.version == "":
			fate.Fate, fate.Why = unchanged, "it was gone already"
		case at.path.IsLink() || at.path.IsProgram(ctx):
			fate.Why = "it is now a link, or a program that we run"
		case isPlugin(name):
			fate.Fate = deleted
		case at.version != was.Version:
			fate.Why = "it differs from the package's"
		case was.Found && (!core || isConfig(name)):
			fate.Why = "the server had it before the package did"
		default:
			fate.Fate = deleted
		}
		if fate.Fate == deleted {
			plan.edit(at, nil)
		}
		if isPlugin(name) && fate.Fate != kept {
			plan.change.Dropped = append(plan.change.Dropped, pluginOf(at.name))
		}
		plan.Fates = append(plan.Fates, fate)
	}
	return nil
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
