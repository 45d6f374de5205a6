package plugins

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/needs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/packages"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/startup"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const InstallPackageDoc = "Install or upgrade a release of a plugin, SourceMod or Metamod: a .zip, .tar.gz, folder or .smx, of at most 5000 files and 1 GiB. " +
	"It loads the plugins, and puts everything back if one does not run. Edited configs are kept, and plugins that are off stay off." + brief.Advice

type installPackageInput struct {
	game.Target
	Path    string `json:"path,omitempty" validate:"max=4096" jsonschema_description:"Under a root, as in read_file. Give this or url."`
	URL     string `json:"url,omitempty" validate:"max=4096" jsonschema_description:"HTTPS only."`
	Name    string `json:"name,omitempty" validate:"max=100" jsonschema_description:"An installed package of this name is upgraded. Default: the archive's, without its version."`
	SHA256  string `json:"sha256,omitempty" validate:"omitempty,len=64,hexadecimal"`
	DryRun  bool   `json:"dryRun,omitempty" jsonschema_description:"Only show each file's fate."`
	WatchMs int    `json:"watchMs,omitempty" validate:"min=0,max=10000" jsonschema_description:"The plugins must still run this long after their start."`
	brief.Option
}

type PackageChange struct {
	OK            bool                `json:"ok" jsonschema_description:"The change was made and kept; in a dry run, nothing stands in its way."`
	Error         string              `json:"error,omitempty"`
	RolledBack    bool                `json:"rolledBack,omitempty" jsonschema_description:"The change was taken back, and all is as before."`
	Rollback      string              `json:"rollback,omitempty"`
	Missing       []needs.Need        `json:"missing,omitempty" jsonschema_description:"What the first plugin that failed needs and the server lacks."`
	DryRun        bool                `json:"dryRun,omitempty"`
	RestartNeeded bool                `json:"restartNeeded,omitempty"`
	Note          string              `json:"note,omitempty"`
	Name          string              `json:"name"`
	Version       string              `json:"version,omitempty"`
	SHA256        string              `json:"sha256,omitempty"`
	HistoryID     int64               `json:"historyId,omitempty" jsonschema_description:"For history_undo."`
	Plugins       []plugin.PluginInfo `json:"plugins,omitempty" jsonschema_description:"The package's plugins, before any rollback."`
	Stopped       []plugin.PluginInfo `json:"stopped,omitempty" jsonschema_description:"Other plugins that ran before this call and no longer do."`
	Output        string              `json:"output,omitempty" jsonschema_description:"What the console showed while the plugins started."`
	Errors        []startup.Error     `json:"errors,omitempty" jsonschema_description:"What they logged as errors."`
	Counts        map[string]int      `json:"counts" jsonschema_description:"How many files have each fate."`
	Files         []packages.Fate     `json:"files,omitempty" jsonschema_description:"Only a dry run lists the unchanged ones. A rollback has put all back."`
	brief.Result
}

func (t Tools) InstallPackage(ctx context.Context, in installPackageInput) (PackageChange, error) {
	if (in.Path == "") == (in.URL == "") {
		return PackageChange{}, router.Errorf(router.BadRequest, "give either path or url")
	}
	source := packages.Source{Path: in.Path, URL: in.URL, Name: in.Name, SHA256: in.SHA256}
	if !in.DryRun {
		outcome, err := t.packages.Install(ctx, source, time.Duration(in.WatchMs)*time.Millisecond)
		if err != nil {
			return PackageChange{}, err
		}
		return t.describePackage(ctx, outcome), nil
	}
	plan, err := t.packages.Preview(ctx, source)
	if err != nil {
		return PackageChange{}, err
	}
	return describePreview(plan), nil
}

func describePreview(plan *packages.Plan) PackageChange {
	out := describePlan(plan)
	if out.DryRun = true; plan.Conflicts() != nil {
		out.OK, out.Error = false, plan.Conflicts().Error()
	}
	return out
}

func describePlan(plan *packages.Plan) PackageChange {
	out := PackageChange{
		OK: true, Name: plan.Name, Version: plan.Origin.Version, SHA256: plan.Origin.SHA256,
		RestartNeeded: plan.Restart, Note: strings.Join(plan.Notes, " "), Counts: map[string]int{}, Files: plan.Fates,
	}
	for _, fate := range plan.Fates {
		out.Counts[fate.Fate]++
	}
	return out
}

func (t Tools) describePackage(ctx context.Context, outcome packages.Outcome) PackageChange {
	out := describePlan(outcome.Plan)
	out.Files = slices.DeleteFunc(out.Files, packages.Fate.IsUnchanged)
	out.HistoryID, out.Plugins, out.Stopped = outcome.HistoryID, outcome.Plugins, outcome.Stopped
	note := func(sentence string) { out.Note = strings.TrimSpace(out.Note + " " + sentence) }
	if outcome.Failure != "" {
		out.OK, out.RolledBack, out.Rollback, out.RestartNeeded, out.Note = false, outcome.RolledBack, outcome.Rollback, false, ""
		if out.Error = outcome.Failure; outcome.FailedBuild != nil {
			out.Missing, out.Error = t.missing(ctx, outcome.FailedBuild, outcome.Failure)
		}
		if outcome.Plugins == nil {
			out.Files, out.Counts = nil, map[string]int{}
			note("Nothing was changed.")
		} else if outcome.Restart {
			note("The game had not loaded the package's new libraries. If the plugins need them, remove the package, restart the game, and install it again.")
		}
	}
	for _, start := range outcome.Starts {
		printout := startup.PrintoutOf(start)
		if note(printout.Note); !start.OK && start.Reason != "" {
			out.Error = strings.Replace(out.Error, start.File+" does not run: "+start.Reason, start.File+" does not run: "+printout.Failure(start), 1)
		}
		out.Output += printout.Output
	}
	var cutOutput, moreErrors bool
	out.Output, cutOutput = startup.BoundOutput(out.Output, false)
	if out.Errors, moreErrors = startup.NewestErrors(ctx, t.files, outcome.Errors, startup.MaxErrors); cutOutput || moreErrors {
		note("There was more output, or more errors, than is shown.")
	}
	if outcome.LogFault != nil {
		note("The error log could not be read, so errors may be missing: " + outcome.LogFault.Error())
	}
	if out.OK && slices.ContainsFunc(out.Plugins, func(p plugin.PluginInfo) bool { return p.Status != "running" }) {
		note("Plugins that are off or unloaded stay so, and were not checked; load_plugin starts one.")
	}
	if outcome.Unreached != nil && !out.RestartNeeded {
		note("The game did not answer, so only files were changed. If it is running, it keeps its plugins until the next map change.")
	}
	return out
}

const RemovePackageDoc = "Unload a package's plugins and delete its files, but for edited ones. history_undo brings the files back." + brief.Advice

type removePackageInput struct {
	game.Target
	Name string `json:"name" validate:"required,max=100" jsonschema_description:"From list_packages."`
	brief.Option
}

func (t Tools) RemovePackage(ctx context.Context, in removePackageInput) (PackageChange, error) {
	outcome, err := t.packages.Remove(ctx, in.Name)
	if err != nil {
		return PackageChange{}, err
	}
	return t.describePackage(ctx, outcome), nil
}

const ListPackagesDoc = "List what install_package has installed, with the status of each package's plugins." + brief.Advice

type listPackagesInput struct {
	game.Target
	Name string `json:"name,omitempty" validate:"max=100" jsonschema_description:"Only this package, with its files and whether each was changed."`
	brief.Option
}

type PackageList struct {
	Count    int                  `json:"count"`
	Note     string               `json:"note,omitempty"`
	Packages []packages.Installed `json:"packages"`
	brief.Result
}

func (t Tools) ListPackages(ctx context.Context, in listPackagesInput) (PackageList, error) {
	list, unreached, err := t.packages.List(ctx, in.Name)
	out := PackageList{Count: len(list), Packages: list}
	if unreached != nil {
		out.Note = "The plugins' status is unknown: " + unreached.Error()
	}
	return out, err
}
