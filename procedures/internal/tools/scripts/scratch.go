package scripts

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/scratch"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/startup"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const RunDoc = "Compile a whole SourcePawn plugin from text and load it into the live server. Its source is deleted when it is killed; its effects stay. " +
	"Use it for hooks, timers and commands; for statements that run once, eval is shorter. output holds what it printed with PrintToServer as it started, " +
	"and ok is true only if it is running. To print later, #include <mcp_bridge> and call MCP_Print, then read list_scratch. " +
	"It runs until kill_scratch, promote_scratch, a restart of the game, or the end of this program. An endless loop freezes the game for about 12 s." + brief.Advice

type runScratchInput struct {
	game.Target
	Description string `json:"description" validate:"required,max=500" jsonschema_description:"What it is for, as list_scratch shows it."`
	Source      string `json:"source" validate:"required,max=1000000" audit:"source" jsonschema_description:"The plugin's whole text."`
	brief.Option
}

type Started struct {
	OK      bool          `json:"ok"`
	Error   string        `json:"error,omitempty"`
	ID      string        `json:"id,omitempty" jsonschema_description:"Absent unless it is running."`
	Info    *scratch.Info `json:"info,omitempty"`
	Compile spcomp.Build  `json:"compile"`
	startup.Printout
	brief.Result
}

func (t Tools) Run(ctx context.Context, in runScratchInput) (Started, error) {
	mark := t.errors.Mark(ctx)
	launch, err := t.scripts.Run(ctx, in.Description, in.Source)
	out := Started{OK: launch.Load.OK, Compile: launch.Build, Printout: t.printout(ctx, launch, mark)}
	if out.OK {
		out.ID, out.Info = launch.Info.ID, &launch.Info
	}
	out.Error, err = launchFailure(launch, out.Printout, err)
	return out, err
}

// printout is what a script that was launched after the mark printed and threw.
func (t Tools) printout(ctx context.Context, launch scratch.Launch, mark errorlog.Mark) startup.Printout {
	if launch.Load.File == "" {
		return startup.Printout{}
	}
	logged, _ := t.errors.Since(ctx, mark, plugin.Name(launch.Load.File)) // the note says if an exception is missing
	return startup.PrintoutWithLog(launch.Load, logged)
}

// launchFailure tells the faults that are a result from those that are an error.
func launchFailure(launch scratch.Launch, printed startup.Printout, err error) (string, error) {
	switch {
	case rollout.NeverSent(err):
		return err.Error(), nil
	case err == nil && !launch.Build.OK:
		return spcomp.Failed, nil
	}
	return printed.Failure(launch.Load), err
}

type scratchID struct {
	game.Target
	ID string `json:"id" validate:"required" jsonschema_description:"From run_scratch or list_scratch."`
}

const KillDoc = "Unload one scratch script and delete its files. If the game cannot be reached, ok is false and the script is unloaded as soon as it can be."

type KilledScript struct {
	OK     bool   `json:"ok"`
	Killed string `json:"killed" jsonschema_description:"The id."`
	Error  string `json:"error,omitempty"`
}

func (t Tools) Kill(ctx context.Context, in scratchID) (KilledScript, error) {
	info, err := t.scripts.Find(in.ID)
	if err != nil {
		return KilledScript{}, err
	}
	if _, err := t.scripts.Kill(ctx, info); err != nil {
		return KilledScript{Killed: info.ID, Error: err.Error()}, nil
	}
	return KilledScript{OK: true, Killed: info.ID}, nil
}

const KillAllDoc = "Unload every scratch script on the server, those of other agents too, and delete their files."

type KilledScripts struct {
	OK     bool   `json:"ok"`
	Killed int    `json:"killed" jsonschema_description:"How many are gone."`
	Error  string `json:"error,omitempty"`
}

func (t Tools) KillAll(ctx context.Context, _ game.Target) (KilledScripts, error) {
	scripts, err := t.scripts.List()
	if err != nil {
		return KilledScripts{}, err
	}
	killed, err := t.scripts.Kill(ctx, scripts...)
	if err != nil {
		return KilledScripts{Killed: killed, Error: err.Error()}, nil
	}
	return KilledScripts{OK: true, Killed: killed}, nil
}

const PromoteDoc = "Keep a scratch script: save its source as NAME.sp in the scripting folder, and end the script. " +
	"Follow with apply_plugin to run it as a lasting plugin."

type promoteScratchInput struct {
	scratchID
	Name      string `json:"name" validate:"required,max=100" jsonschema_description:"A file name with no folder; .sp is added."`
	Overwrite bool   `json:"overwrite,omitempty" jsonschema_description:"Replace a file of that name."`
}

type PromotedScript struct {
	OK         bool   `json:"ok"`
	SourcePath string `json:"sourcePath"`
	Error      string `json:"error,omitempty" jsonschema_description:"Set if the source is saved but the script is not unloaded yet."`
}

func (t Tools) Promote(ctx context.Context, in promoteScratchInput) (PromotedScript, error) {
	info, err := t.scripts.Find(in.ID)
	if err != nil {
		return PromotedScript{}, err
	}
	to, err := promotionPath(ctx, t.files, in.Name)
	if err != nil {
		return PromotedScript{}, err
	}
	source, err := t.scripts.Source(ctx, info)
	if err != nil {
		return PromotedScript{}, err
	}
	save := to.WithoutDiff().Create
	if in.Overwrite {
		save = to.WithoutDiff().Write
	}
	if err := save(ctx, source); errors.Is(err, fs.ErrExist) {
		return PromotedScript{}, router.Errorf(router.Conflict, "%w: choose another name, or pass overwrite: true. The script is still there", err)
	} else if err != nil {
		return PromotedScript{}, err
	}
	if _, err := t.scripts.Kill(ctx, info); err != nil {
		return PromotedScript{SourcePath: to.Abs, Error: "the source is saved, but " + err.Error()}, nil
	}
	return PromotedScript{OK: true, SourcePath: to.Abs}, nil
}

func promotionPath(ctx context.Context, files *workspace.Workspace, name string) (workspace.Path, error) {
	name = strings.TrimSuffix(name, ".sp")
	unfit := func(c rune) bool { return c < ' ' || strings.ContainsRune(`/\:;"=`, c) }
	if strings.ContainsFunc(name, unfit) || strings.Trim(name, ". ") == "" || strings.HasPrefix(name, plugin.ScratchPrefix) {
		return workspace.Path{}, router.Errorf(router.BadRequest, `name: must be a file name without / \ : ; " or =, that does not start with %s`, plugin.ScratchPrefix)
	}
	return files.At(ctx, workspace.Scripting, name+".sp")
}
