// Package packages installs, upgrades and removes releases of plugins, and of
// SourceMod itself. Each of those is one change that [rollout] keeps or takes
// back. A package's receipt, the list of its files, is a part of that change.
package packages

import (
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/turns"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// Options tie [Packages] to one game server.
type Options struct {
	Link     *plugin.Link
	Files    *workspace.Workspace
	Rollouts *rollout.Rollouts
	// WorkDir is a private local folder for the release that is being installed. It is emptied.
	WorkDir string
	Uploads *Uploads
	// Transport downloads. Nil is the default one.
	Transport http.RoundTripper
}

// Packages changes the packages of one game server.
type Packages struct {
	Options
	workDirTurns turns.By[string]
}

// New touches no file.
func New(opts Options) *Packages { return &Packages{Options: opts} }

// An Outcome is a plan, and what became of it.
type Outcome struct {
	*Plan
	rollout.PackageOutcome
	// FailedBuild is the first plugin that did not start, if one did not.
	FailedBuild []byte
}

// maxBuildBytes is far more than any plugin has.
const maxBuildBytes = 16 << 20

// Preview returns what [Packages.Install] would do, and changes nothing.
func (p *Packages) Preview(ctx context.Context, source Source) (plan *Plan, err error) {
	err = p.withRelease(ctx, source, func(r release) (err error) {
		if plan, err = p.planInstall(ctx, r); err == nil {
			plan.readNeeds()
		}
		return err
	})
	return plan, err
}

// ErrOtherPlan means that an install would not be what [Source.Digest] stands for.
var ErrOtherPlan = errors.New("nothing was installed, because the server or the archive has changed since the preview")

// Install installs or upgrades a package. Its plugins must still run after watch.
func (p *Packages) Install(ctx context.Context, source Source, watch time.Duration) (out Outcome, err error) {
	err = p.withRelease(ctx, source, func(r release) (err error) {
		out, err = p.apply(ctx, watch, func() (*Plan, error) {
			plan, err := p.planInstall(ctx, r)
			if err == nil && source.Digest != "" && source.Digest != plan.Digest() {
				err = ErrOtherPlan
			}
			return plan, err
		})
		for _, start := range out.Starts {
			if !start.OK && out.FailedBuild == nil {
				out.FailedBuild, _ = out.builds[start.File].Load(maxBuildBytes)
			}
		}
		return err
	})
	return out, err
}

// Remove unloads a package's plugins, and deletes the files that are still as it left them.
func (p *Packages) Remove(ctx context.Context, name string) (Outcome, error) {
	return p.apply(ctx, 0, func() (*Plan, error) { return p.planRemoval(ctx, normalName(name)) })
}

func (p *Packages) apply(ctx context.Context, watch time.Duration, plan func() (*Plan, error)) (out Outcome, err error) {
	out.PackageOutcome, err = p.Rollouts.ApplyPackage(ctx, func() (_ rollout.Package, err error) {
		if out.Plan, err = plan(); err != nil {
			return rollout.Package{}, err
		}
		out.change.Watch = watch
		return out.change, out.Conflicts()
	})
	return out, err
}

func (p *Packages) withRelease(ctx context.Context, source Source, use func(release) error) error {
	return p.inWorkDir(ctx, func() error {
		r, err := p.open(ctx, source)
		if err != nil {
			return err
		}
		return use(r)
	})
}

// Tidy deletes the release that a process was installing when it died.
func (p *Packages) Tidy(ctx context.Context) {
	_ = p.inWorkDir(ctx, func() error { return nil }) // the next install tries again
}

func (p *Packages) inWorkDir(ctx context.Context, work func() error) error {
	done, err := p.workDirTurns.Take(ctx, "")
	if err != nil {
		return err
	}
	defer done()
	if err := os.RemoveAll(p.WorkDir); err != nil {
		return err
	}
	defer os.RemoveAll(p.WorkDir)
	return work()
}
