package server

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cvar"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/cfgtree"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// maxCvarSources bounds the places that one cvar_inspect lists.
const maxCvarSources = 100

// cvarName is embedded in the input of a procedure that takes a live cvar.
type cvarName struct {
	game.Target
	Name string `json:"name" validate:"required,max=63" jsonschema_description:"The cvar's name, in any case."`
}

func (c cvarName) check() error {
	if err := cfgfile.CheckName(c.Name); err != nil {
		return router.Errorf(router.BadRequest, "name: %w", err)
	}
	return nil
}

const InspectCvarDoc = "Answer \"what keeps overwriting this cvar?\". Gives its live value, default, bounds, flags and owning plugin, " +
	"and every place in the cfg tree that sets it, following exec, sm_cvar, custom folders and plugins' configs. " +
	"winner is the setting that runs last by itself, so change that one with cfg_set_cvar. " +
	"If the live value differs from it, a plugin, an admin or the command line set it: try search_files." + brief.Advice

type inspectCvarInput struct {
	cvarName
	textfile.EncodingOption
	brief.Option
}

type CvarReport struct {
	Name      string           `json:"name"`
	Found     bool             `json:"found" jsonschema_description:"The running server has this cvar."`
	Live      *cvar.Info       `json:"live,omitempty"`
	LiveError string           `json:"liveError,omitempty" jsonschema_description:"Why live is absent."`
	Winner    *cfgtree.Source  `json:"winner,omitempty"`
	SetBy     []cfgtree.Source `json:"setBy" jsonschema_description:"Those that run by themselves, in order, then the manual ones."`
	More      bool             `json:"more" jsonschema_description:"setBy is cut: search_files finds the rest."`
	Unread    []string         `json:"unread,omitempty" jsonschema_description:"What could not be searched, and why."`
	Note      string           `json:"note,omitempty"`
	brief.Result
}

func (t Tools) InspectCvar(ctx context.Context, in inspectCvarInput) (CvarReport, error) {
	if err := in.check(); err != nil {
		return CvarReport{}, err
	}
	out := CvarReport{Name: in.Name}
	info, liveErr := cvar.Read(ctx, t.link, in.Name)
	unknown := liveErr != nil && router.AsError(liveErr).Code == router.NotFound
	if liveErr == nil {
		out.Found, out.Live = true, &info
	} else if out.LiveError = router.AsError(game.Explain(liveErr)).Message; unknown {
		out.LiveError += cvar.Suggestion(ctx, t.link, in.Name)
	}
	boot, unasked := cfgtree.Boot{}, liveErr
	if out.Found || unknown {
		boot, unasked = askBoot(ctx, t)
	}
	tree := cfgtree.New(t.files)
	tree.Encoding = in.Encoding
	trace, err := tree.Trace(ctx, in.Name, boot)
	if err != nil {
		out.Unread = []string{err.Error()}
		return out, liveErr
	}
	out.Winner = trace.Winner(func(value string) bool { return out.Found && info.Holds(value) })
	sources := slices.Concat(trace.Automatic, trace.Manual)
	out.SetBy, out.More = sources[:min(len(sources), maxCvarSources)], len(sources) > maxCvarSources
	out.Unread = trace.Unread.Named()
	if unasked != nil && len(sources) > 0 {
		out.Note = "the game did not tell its servercfgfile, map or plugins, so runs and winner assume the usual"
	}
	return out, nil
}

// askBoot leaves out what the server does not answer, and the trace then assumes the usual.
func askBoot(ctx context.Context, t Tools) (boot cfgtree.Boot, unasked error) {
	file, fileErr := cvar.Read(ctx, t.link, "servercfgfile")
	state, stateErr := t.link.State(ctx)
	plugins, pluginsErr := t.link.Plugins(ctx)
	boot = cfgtree.Boot{ServerCfg: file.Value, Map: state.Map}
	for _, p := range rollout.Running(plugins) {
		boot.Plugins = append(boot.Plugins, p.File)
	}
	return boot, errors.Join(fileErr, stateErr, pluginsErr)
}

const SetCvarDoc = "Set a cvar on the live server and read it back. value in the result is what the server now holds, and clamped says that a bound changed it. " +
	"This lasts only until a .cfg file sets it again: to keep it, also write it there, with cfg_set_cvar or edit_file. Passwords and round restarts need confirm."

type setCvarInput struct {
	cvarName
	Value *string `json:"value" validate:"required" jsonschema_description:"Without quotes. May be empty."`
	Force bool    `json:"force,omitempty" jsonschema_description:"Set it through sm_cvar, which also reaches cheat and hidden cvars."`
	gate.Confirmation
}

type CvarChange struct {
	OK bool `json:"ok"`
	gate.Preview
	Name          string   `json:"name"`
	Requested     string   `json:"requested"`
	Value         *string  `json:"value,omitempty"`
	PreviousValue *string  `json:"previousValue,omitempty"`
	Clamped       bool     `json:"clamped"`
	Min           *float64 `json:"min,omitempty"`
	Max           *float64 `json:"max,omitempty"`
	Output        string   `json:"output,omitempty"`
	Error         string   `json:"error,omitempty"`
}

func (t Tools) SetCvar(ctx context.Context, in setCvarInput) (CvarChange, error) {
	line, err := in.line()
	if err != nil {
		return CvarChange{}, err
	}
	out := CvarChange{Name: in.Name, Requested: *in.Value}
	var held bool
	if out.Preview, held = in.Hold(ctx, line); held {
		return out, nil
	}
	if t.cvarTurn.Acquire(ctx, 1) != nil {
		return out, router.Errorf(router.ServiceUnavailable, "nothing was sent: time ran out while earlier cvar_set calls waited for the game")
	}
	defer t.cvarTurn.Release(1)
	// Reading first also keeps a command from being run as if it were a cvar.
	before, err := cvar.Read(ctx, t.link, in.Name)
	if err != nil {
		return out, err
	}
	printed, err := t.link.Console(ctx, line)
	if err != nil {
		return out, err
	}
	out.Command, out.Output, out.PreviousValue = line, printed.Text, &before.Value
	// Signing in with the old password would count towards a ban of our address.
	if strings.EqualFold(in.Name, "rcon_password") && printed.Via == plugin.ViaRCON && *in.Value != before.Value {
		out.Error = "it was sent, but cannot be read back with the old password: put the new one in the config's rcon.password and restart"
		return out, nil
	}
	after, err := cvar.Read(ctx, t.link, in.Name)
	if err != nil {
		out.Error = "it was sent, but could not be read back: " + router.AsError(game.Explain(err)).Message
		return out, nil
	}
	out.judge(after)
	return out, nil
}

func (in setCvarInput) line() (string, error) {
	if err := in.check(); err != nil {
		return "", err
	}
	line, err := cfgfile.SetCommand(in.Name, *in.Value, in.Force)
	if err != nil {
		return "", router.Errorf(router.BadRequest, "value: %w", err)
	}
	return line, nil
}

func (c *CvarChange) judge(now cvar.Info) {
	c.Value, c.Min, c.Max = &now.Value, now.Min, now.Max
	c.Clamped = now.Clamps(c.Requested)
	if c.OK = c.Clamped || now.Holds(c.Requested); !c.OK {
		c.Error = "the server holds another value: it refused this one, or the game or a plugin changed it at once. A cheat or hidden cvar needs force"
	}
}
