package files

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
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
}

func (t Tools) GetCvar(ctx context.Context, in cfgCvarInput) (CfgCvar, error) {
	text, err := t.ReadCfg(ctx, readCfgInput{cfgPath: in.cfgPath})
	if err != nil {
		return CfgCvar{}, err
	}
	file, err := cfgfile.Parse([]byte(text))
	if err != nil {
		return CfgCvar{}, router.Errorf(router.BadRequest, "cannot read %s: %w", in.Path, err)
	}
	setting, found := file.Get(in.Cvar)
	if !found {
		return CfgCvar{Cvar: in.Cvar}, nil
	}
	return CfgCvar{true, in.Cvar, &setting.Value, setting.Line}, nil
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
			out.Mutation, out.PreviousValue = "updated", &previous.Value
		}
		return file.Set(in.Cvar, *in.Value)
	})
	if err != nil {
		return CfgCvarChange{}, err
	}
	out.caveats = w.caveats
	return out, nil
}
