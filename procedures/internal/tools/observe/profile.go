package observe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/smx"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/frames"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/profile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const ProfileDoc = "Find what makes the game lag: times frames and plugins' callbacks. Call it while the lag happens, and read summary." + brief.Advice

const (
	// Without a plugin argument, each plugin lists this many callbacks.
	listedCallbacks = 5
	// The sources of this many of the costliest plugins are looked for.
	locatedPlugins = 10
)

type profileInput struct {
	game.Target
	Seconds int    `json:"seconds,omitempty" default:"10" validate:"min=1,max=120"`
	Plugin  string `json:"plugin,omitempty" jsonschema_description:"List only this plugin, with every callback."`
	brief.Option
}

type Profile struct {
	OK      bool             `json:"ok" jsonschema_description:"The plugins were timed. It does not say that there is no lag."`
	Error   string           `json:"error,omitempty"`
	Cause   profile.Cause    `json:"cause,omitempty" jsonschema_description:"The main one, of the whole server: spike, steady, spread (over many plugins), engine or none."`
	Summary string           `json:"summary,omitempty"`
	Frames  *frames.Times    `json:"frames,omitempty" jsonschema_description:"From the start of one frame to the next, so a healthy one takes one tick: 15 ms in TF2."`
	Note    string           `json:"note,omitempty"`
	Plugins []profile.Plugin `json:"plugins" jsonschema_description:"Costliest first, each with its 5 costliest callbacks."`
	brief.Result
}

func (t Tools) Profile(ctx context.Context, in profileInput) (Profile, error) {
	name, err := parsePlugin(in.Plugin)
	if err != nil {
		return Profile{}, err
	}
	run, err := t.profiler.Run(ctx, time.Duration(in.Seconds)*time.Second)
	if err != nil {
		return Profile{}, err
	}
	out := Profile{Error: run.WhyNoReport(), Plugins: []profile.Plugin{}}
	if run.Frames != nil {
		out.Frames = &run.Frames.Times
	}
	if run.NoReport != "" {
		return out, nil
	}
	if out.Plugins = run.Report.Plugins(t.listedFiles(ctx)); len(out.Plugins) == 0 {
		out.Error = "the engine's report names no plugin: none was called, or this engine does not time them"
		return out, nil
	}

	sources := errorlog.NewSources(ctx, t.files)
	for i, p := range out.Plugins {
		if i < locatedPlugins || name.Matches(p.Plugin) {
			t.locate(ctx, sources, p)
		}
	}
	out.OK = true
	out.Cause, out.Summary = run.Verdict(out.Plugins)
	notes := profileNotes(run)
	if out.Plugins = narrowPlugins(out.Plugins, name); len(out.Plugins) == 0 {
		notes = append(notes, fmt.Sprintf("The report has no callback of %s.", name), t.pluginNote(ctx, name, nil))
	}
	out.Note = strings.TrimSpace(strings.Join(notes, " "))
	return out, nil
}

// listedFiles returns the game's plugins, or none if it does not answer: the report's own names then serve.
func (t Tools) listedFiles(ctx context.Context) (files []string) {
	listed, _ := t.link.Plugins(ctx)
	for _, p := range listed {
		files = append(files, p.File)
	}
	return files
}

// locate fills in the file and line of each callback whose source is under the roots.
func (t Tools) locate(ctx context.Context, sources *errorlog.Sources, p profile.Plugin) {
	file, err := t.files.At(ctx, workspace.Plugins, p.Plugin)
	if err != nil {
		return
	}
	build, err := file.Read(ctx)
	if err != nil {
		return
	}
	callbacks, _ := smx.Callbacks(build) // a build that cannot be read has none
	for i := range p.Callbacks {
		c := &p.Callbacks[i]
		if function, ok := callbacks.Find(c.Symbol); ok {
			c.Name = function.Name
			if c.File = sources.Declaring(ctx, p.Plugin, function.File, function.Line, function.Name); c.File != "" {
				c.Line = function.Line
			}
		}
	}
}

func narrowPlugins(plugins []profile.Plugin, name plugin.Name) []profile.Plugin {
	if name != "" {
		return slices.DeleteFunc(plugins, func(p profile.Plugin) bool { return !name.Matches(p.Plugin) })
	}
	for i, p := range plugins {
		plugins[i].Callbacks = p.Callbacks[:min(len(p.Callbacks), listedCallbacks)]
	}
	return plugins
}

func profileNotes(run profile.Run) (notes []string) {
	switch {
	case run.Frames == nil:
		notes = append(notes, "Frame times need this version's bridge plugin, which `sourcemod-mcp init GAMEDIR` installs.")
	case run.Frames.Paused:
		notes = append(notes, "The map changed or the game hibernated meanwhile. frames leaves that out, but the plugins' times include their work for it.")
	}
	if !run.Report.Whole {
		notes = append(notes, "The report was cut, so the cheapest callbacks are missing; with RCON it comes whole.")
	}
	return notes
}
