package files

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cvar"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/cfgtree"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const GetCvarDoc = "Read the value that one .cfg file gives a cvar, directly or through sm_cvar. The last setting wins, and comments do not count. " +
	"For the live value and every file that sets it, use cvar_inspect."

type cfgCvarInput struct {
	cfgPath
	Cvar string `json:"cvar" validate:"required,max=63" jsonschema_description:"The cvar's name, in any case."`
}

type CfgCvar struct {
	Found bool    `json:"found"`
	Cvar  string  `json:"cvar"`
	Value *string `json:"value,omitempty"`
	Line  int     `json:"line,omitempty"`
	caveats
}

func (t Tools) GetCvar(ctx context.Context, in cfgCvarInput) (CfgCvar, error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return CfgCvar{}, err
	}
	if err := cfgfile.CheckName(in.Cvar); err != nil {
		return CfgCvar{}, router.Errorf(router.BadRequest, "cvar: %w", err)
	}
	text, err := t.readCfg(ctx, p, in.Encoding)
	if err != nil {
		return CfgCvar{}, err
	}
	file, err := cfgfile.Parse(text)
	if err != nil {
		return CfgCvar{}, refuseFile("read", p, err)
	}
	out := CfgCvar{Cvar: in.Cvar}
	if setting, found := file.Get(in.Cvar); found {
		out.Found, out.Value, out.Line = true, &setting.Value, setting.Line
		if !utf8.ValidString(setting.Value) {
			out.warn("the value is not UTF-8: name the file's encoding")
		}
	}
	tree := cfgtree.New(t.files)
	out.warnOfShadow(ctx, tree, p)
	out.warnOfLaterSetting(ctx, tree, p, in.Cvar)
	return out, nil
}

// warnOfLaterSetting says so if a file that p execs has the last word on the cvar.
func (c *caveats) warnOfLaterSetting(ctx context.Context, tree *cfgtree.Tree, p workspace.Path, name string) {
	steps, err := tree.Run(ctx, p)
	if err != nil {
		return
	}
	var last cfgtree.Step
	for step := range steps {
		if step.Sets(name) {
			last = step
		}
	}
	if len(last.Chain) > 0 {
		c.warn("when this file runs, %s is last set at %s, through the exec at %s", name, last.Place(), last.Chain[0])
	}
}

const SetCvarDoc = "Set a cvar in a .cfg file, changing only the value of its last setting, or else appending a line. Creates the file if needed. " +
	"This lasts across restarts but does not touch the running server: follow it with cvar_set or cfg_exec."

type setCfgCvarInput struct {
	cfgCvarInput
	Value *string `json:"value" validate:"required" jsonschema_description:"Without quotes, which are added as needed. May be empty."`
}

type CfgCvarChange struct {
	OK            bool    `json:"ok"`
	Path          string  `json:"path"`
	Cvar          string  `json:"cvar"`
	Value         string  `json:"value"`
	Mutation      string  `json:"mutation" jsonschema_description:"updated or appended."`
	PreviousValue *string `json:"previousValue,omitempty"`
	caveats
}

func (t Tools) SetCvar(ctx context.Context, in setCfgCvarInput) (CfgCvarChange, error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return CfgCvarChange{}, err
	}
	out := CfgCvarChange{OK: true, Path: p.Abs, Cvar: in.Cvar, Value: *in.Value, Mutation: "appended"}
	w := writing{path: p, asked: in.Path, encoding: in.Encoding, typed: *in.Value}
	err = t.edit(ctx, &w, func(text []byte) ([]byte, error) {
		file, err := cfgfile.Parse(text)
		if err != nil {
			return nil, err
		}
		if previous, found := file.Get(in.Cvar); found {
			out.Mutation, out.PreviousValue = "updated", new(strings.Clone(previous.Value)) // lets go of the whole file
		}
		return file.Set(in.Cvar, *in.Value)
	})
	if err != nil {
		return CfgCvarChange{}, err
	}
	if out.caveats = w.caveats; w.created {
		out.warn("the file is new, so check that something runs it")
	}
	out.warnOfLaterSetting(ctx, cfgtree.New(t.files), p, in.Cvar)
	out.warnOfUnknownCvar(ctx, t.link, in.Cvar)
	return out, nil
}

// gamePatience bounds the wait for the game, since the file is already written. It
// outlasts the 6 s for which a link that has just started waits for the plugin to dial.
const gamePatience = 10 * time.Second

func (c *caveats) warnOfUnknownCvar(ctx context.Context, link *plugin.Link, name string) {
	ctx, cancel := context.WithTimeout(ctx, gamePatience)
	defer cancel()
	switch _, err := cvar.Read(ctx, link, name); {
	case err == nil:
	case router.AsError(err).Code == router.NotFound:
		c.warn("the running game has no such cvar as %s: it is misspelt, or a command, or its plugin is not loaded%s", name, cvar.Suggestion(ctx, link, name))
	default:
		c.warn("the game could not be asked whether it has a cvar named %s; bridge_status says why", name)
	}
}
