package files

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/cfgtree"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const ListCfgsDoc = "List the .cfg files and the subfolders of the cfg folder, or of a folder in it. Plugins' own configs are in sourcemod." + brief.Advice

type listCfgsInput struct {
	game.Target
	Path string `json:"path,omitempty" validate:"max=4096" jsonschema_description:"A folder, from the cfg folder or the game's folder."`
	listPage
	brief.Option
}

type CfgListing struct {
	Path    string         `json:"path"`
	Root    workspace.Root `json:"root"`
	Cfgs    []string       `json:"cfgs"`
	Subdirs []string       `json:"subdirs"`
	Custom  []string       `json:"custom,omitempty" jsonschema_description:"Further cfg folders, whose files the game runs in place of these."`
	Total   int            `json:"total"`
	More    bool           `json:"more"`
	Skipped []string       `json:"skipped,omitempty" jsonschema_description:"What is left out, and why."`
	brief.Result
}

func (t Tools) ListCfgs(ctx context.Context, in listCfgsInput) (CfgListing, error) {
	p, err := t.files.Resolve(ctx, workspace.Cfg, in.Path)
	if err != nil {
		return CfgListing{}, err
	}
	listing, err := p.List(ctx)
	entries := slices.DeleteFunc(listing.Entries, func(entry workspace.Entry) bool {
		return !entry.Info.IsDir() && !cfgfile.HasExtension(entry.Name)
	})
	out := CfgListing{Path: p.Abs, Root: p.Root, Total: len(entries), Skipped: listing.Gaps()}
	entries, out.More = in.cut(entries)
	if p.Root == workspace.Cfg {
		for _, folder := range cfgtree.New(t.files).Custom(ctx).Folders {
			out.Custom = append(out.Custom, folder.Abs)
		}
	}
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
	Path string `json:"path" validate:"required,max=4096" jsonschema_description:"A .cfg file, from the cfg folder or the game's folder."`
	textfile.EncodingOption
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
	text, err := t.readCfg(ctx, p, in.Encoding)
	return string(text), err
}

func (t Tools) readCfg(ctx context.Context, p workspace.Path, encoding textfile.Encoding) ([]byte, error) {
	text, err := readLines(ctx, p, encoding, 0, 0)
	if errors.Is(err, fs.ErrNotExist) {
		if shadow, found := cfgtree.New(t.files).ShadowOf(ctx, p); found {
			return nil, router.Errorf(router.NotFound, "%s does not exist; did you mean %s?", p.Abs, shadow.Abs)
		}
	}
	return text, err
}

const WriteCfgDoc = "Create or replace a whole .cfg file; history_undo restores the earlier version. To change one cvar, prefer cfg_set_cvar. " +
	"The running server is not affected until cfg_exec or a map change runs the file."

type writeCfgInput struct {
	cfgPath
	wholeText
}

func (t Tools) WriteCfg(ctx context.Context, in writeCfgInput) (WrittenFile, error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return WrittenFile{}, err
	}
	return t.replace(ctx, writing{path: p, asked: in.Path, encoding: in.Encoding, typed: *in.Content})
}
