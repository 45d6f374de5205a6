package packages

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/packages/archive"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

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
	for i, name := range plan.next.names() {
		if i%archive.FilesPerReport == 0 {
			router.ReportProgress(ctx, router.Progress{Done: float64(i), Total: float64(len(r.files)), Message: "comparing with the server's files"})
		}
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
	case !at.path.IsLocal() && content.Size() >= remote.MaxStreamBytes: // it could never be read back, to be replaced or removed
		fate.Fate, fate.Why = conflict, fmt.Sprintf("a remote server's files must be under %d MiB", remote.MaxStreamBytes>>20)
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
