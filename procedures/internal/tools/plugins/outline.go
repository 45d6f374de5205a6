package plugins

import (
	"context"
	"path"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/apiindex"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const OutlineDoc = "List a SourcePawn file's functions, types, globals and includes with their lines, so that you can read only the part that you need. " + brief.Advice

type outlineInput struct {
	game.Target
	Path string `json:"path" validate:"required,max=4096" jsonschema_description:"A .sp or .inc file."`
	brief.Option
}

type Outline struct {
	Path     string             `json:"path"`
	Lines    int                `json:"lines"`
	Includes []apiindex.Include `json:"includes"`
	Symbols  []OutlineSymbol    `json:"symbols"`
	brief.Result
}

type OutlineSymbol struct {
	Line      int    `json:"line"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Signature string `json:"signature,omitempty" jsonschema_description:"Of a function or method."`
}

func (t Tools) Outline(ctx context.Context, in outlineInput) (Outline, error) {
	file, err := t.files.Resolve(ctx, workspace.Scripting, in.Path)
	if err != nil {
		return Outline{}, err
	}
	if extension := strings.ToLower(path.Ext(file.Base())); extension != ".sp" && extension != ".inc" {
		return Outline{}, router.Errorf(router.BadRequest, "path: must end in .sp or .inc, and %s does not", file.Abs)
	}
	data, err := file.Read(ctx)
	if err != nil {
		return Outline{}, err
	}
	if err := textfile.Check(data); err != nil {
		return Outline{}, router.Errorf(router.BadRequest, "cannot read %s: %w", file.Abs, err)
	}
	symbols, includes := apiindex.Outline(string(data))
	out := Outline{Path: file.Abs, Includes: includes}
	for range strings.Lines(string(data)) {
		out.Lines++
	}
	for _, symbol := range symbols {
		listed := OutlineSymbol{Line: symbol.Line, Kind: symbol.Kind, Name: symbol.Name}
		if strings.HasSuffix(symbol.Signature, ")") && symbol.Kind != "variable" && symbol.Kind != "define" {
			listed.Signature = symbol.Signature
		}
		out.Symbols = append(out.Symbols, listed)
	}
	return out, nil
}
