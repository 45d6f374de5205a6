package files

import (
	"context"
	"errors"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// filePath is embedded in the input of a procedure that takes a file under any root.
type filePath struct {
	game.Target
	Path string `json:"path" validate:"required,max=4096" jsonschema_description:"Absolute, or from scripting, the game's folder or a workspace's name."`
}

func (f filePath) resolve(ctx context.Context, t Tools) (workspace.Path, error) {
	return t.files.Resolve(ctx, workspace.Scripting, f.Path)
}

// textPath is filePath for a procedure that reads or writes the file's text.
type textPath struct {
	filePath
	textfile.EncodingOption
}

// isPlain reports whether asked led to p without saying where it starts, so that another root may have been meant.
func isPlain(asked string, p workspace.Path) bool {
	return strings.ReplaceAll(asked, `\`, "/") == p.Rel()
}

// refuseFile names the file in an error about its content.
func refuseFile(verb string, p workspace.Path, err error) error {
	if _, explained := errors.AsType[*router.Error](err); explained || err == nil {
		return err
	}
	return router.Errorf(router.BadRequest, "cannot %s %s: %w", verb, p.Abs, err)
}
