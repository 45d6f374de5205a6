package files

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/keyvalues"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/scratch"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/cfgtree"
)

// caveats is embedded in a result that can be true and still not what its caller takes it for.
type caveats struct {
	Warning string `json:"warning,omitempty"`
}

func (c *caveats) warn(format string, args ...any) {
	if c.Warning != "" {
		c.Warning += "\n"
	}
	c.Warning += fmt.Sprintf(format, args...)
}

// checkNewPlace refuses a new file that would be deleted, or was most likely meant for another folder.
func (c *caveats) checkNewPlace(ctx context.Context, asked string, p workspace.Path) error {
	const swept = "its name is one that scratch scripts use, so it is deleted with them"
	if scratch.Sweeps(p) && p.Root != workspace.Scratch {
		return errors.New(swept + "; choose another")
	} else if scratch.Sweeps(p) {
		c.warn(swept)
	}
	if !isPlain(asked, p) {
		return nil
	}
	switch other, found := p.Namesake(ctx); {
	case found && !p.IsUsual() && other.Root != workspace.Scratch:
		return fmt.Errorf("it does not exist, but %s does: give the whole path of the one that you mean", other.Abs)
	case found:
		c.warn("this is a new file, and %s is unchanged", other.Abs)
	case p.Root == workspace.Scripting && p.Rel() == p.Base() && isForTheGame.MatchString(p.Base()):
		c.warn("the game reads nothing in the scripting folder, where a bare name starts: move_file can put it in its place")
	}
	return nil
}

var isForTheGame = regexp.MustCompile(`(?i)\.(cfg|phrases\.txt|games\.txt)$`)

func (c *caveats) warnOfShadow(ctx context.Context, tree *cfgtree.Tree, p workspace.Path) {
	if shadow, found := tree.ShadowOf(ctx, p); found {
		c.warn("the game reads %s in place of this file", shadow.Abs)
	}
}

func (c *caveats) warnOfSyntax(p workspace.Path, data []byte) {
	if len(data) > maxParsedBytes {
		return
	}
	if fault := keyvalues.Check(p.Abs, data); fault != nil {
		c.warn("%v", fault)
	}
}

// maxParsedBytes bounds the memory that checking a KeyValues file takes.
const maxParsedBytes = 2 << 20
