package files

import (
	"context"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const ListCfgsDoc = "List the .cfg files and the subfolders of the cfg folder, or of a folder in it. Plugins' own configs are in sourcemod." + brief.Advice

type listCfgsInput struct {
	game.Target
	Path string `json:"path,omitempty" validate:"max=4096" jsonschema_description:"A folder, relative to the cfg folder."`
	listPage
	brief.Option
}

type CfgListing struct {
	Path    string         `json:"path"`
	Root    workspace.Root `json:"root"`
	Cfgs    []string       `json:"cfgs"`
	Subdirs []string       `json:"subdirs"`
	More    bool           `json:"more"`
	brief.Result
}

func (t Tools) ListCfgs(ctx context.Context, in listCfgsInput) (CfgListing, error) {
	p, err := t.files.Resolve(ctx, workspace.Cfg, in.Path)
	if err != nil {
		return CfgListing{}, err
	}
	listing, err := p.List(ctx)
	out := CfgListing{Path: p.Abs, Root: p.Root}
	var entries []workspace.Entry
	entries, out.More = in.cut(slices.DeleteFunc(listing.Entries, func(entry workspace.Entry) bool {
		return !entry.Info.IsDir() && !cfgfile.HasExtension(entry.Name)
	}))
	for _, entry := range entries {
		if entry.Info.IsDir() {
			out.Subdirs = append(out.Subdirs, entry.Name)
		} else {
			out.Cfgs = append(out.Cfgs, entry.Name)
		}
	}
	return out, err
}

// cfgPath is embedded in the input of a procedure that takes a .cfg file.
type cfgPath struct {
	game.Target
	Path string `json:"path" validate:"required,max=4096" jsonschema_description:"A .cfg file, relative to the cfg folder."`
}

func (c cfgPath) resolve(ctx context.Context, t Tools) (workspace.Path, error) {
	if !cfgfile.HasExtension(c.Path) {
		return workspace.Path{}, router.Errorf(router.BadRequest, "path: must end in .cfg; read_file and write_file take other files")
	}
	return t.files.Resolve(ctx, workspace.Cfg, c.Path)
}

const ReadCfgDoc = "Read a whole .cfg file as text. For one value, cfg_get_cvar is shorter." + brief.TextAdvice

type readCfgInput struct {
	cfgPath
	brief.Option
}

func (t Tools) ReadCfg(ctx context.Context, in readCfgInput) (string, error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return "", err
	}
	return readText(ctx, p, 0, 0)
}

const WriteCfgDoc = "Create or replace a whole .cfg file; history_undo restores the earlier version. To change one cvar, prefer cfg_set_cvar. " +
	"The running server is not affected until cfg_exec or a map change runs the file."

type writeCfgInput struct {
	cfgPath
	Content *string `json:"content" validate:"required" audit:"length" jsonschema_description:"The whole file, 1 MiB at most."`
}

func (t Tools) WriteCfg(ctx context.Context, in writeCfgInput) (WrittenFile, error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return WrittenFile{}, err
	}
	return writeText(ctx, p, *in.Content)
}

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
}

func (t Tools) SetCvar(ctx context.Context, in setCfgCvarInput) (CfgCvarChange, error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return CfgCvarChange{}, err
	}
	out := CfgCvarChange{OK: true, Path: p.Abs, Cvar: in.Cvar, Value: *in.Value, Mutation: "appended"}
	err = p.Update(ctx, func(old *workspace.Content) (*workspace.Content, error) {
		file, err := cfgfile.Parse(old.Bytes())
		if err != nil {
			return nil, refuseFile("edit", p, err)
		}
		if previous, found := file.Get(in.Cvar); found {
			out.Mutation, out.PreviousValue = "updated", &previous.Value
		}
		data, err := file.Set(in.Cvar, *in.Value)
		return &workspace.Content{Data: data}, refuseFile("edit", p, err)
	})
	return out, err
}
