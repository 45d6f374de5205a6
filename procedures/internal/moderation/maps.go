package moderation

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const mapWait = 45 * time.Second

var mapNamePattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_./+-]*$`)

func (p *Plan) changeMap(ctx context.Context, name string) error {
	if !mapNamePattern.MatchString(name) || strings.Contains(name, "..") || strings.Contains(name, "//") {
		return router.Errorf(router.BadRequest, "map: must be a map's name, such as cp_badlands")
	}
	name = strings.TrimSuffix(name, ".bsp")
	p.Line, p.dropsRCON = "changelevel "+name, true

	before, _ := p.game.Link.State(ctx) // a server that has no map yet has no state
	started := p.game.LastMapStart(ctx)
	p.verify = func(ctx context.Context, output string) (string, error) {
		switch {
		case printedLine(output, "changelevel failed"):
			return "the server could not load the map " + name, nil
		case before.FromStatus && strings.EqualFold(before.Map, name):
			return "", unread(errors.New("the server was on that map already, and only the bridge plugin can tell that it loaded again"))
		}
		// The name alone proves nothing if the map that was running has it too.
		return p.await(ctx, mapWait, "the server has not loaded that map", func(state plugin.State) bool {
			return completes(state.Map, name) && (state.Map != before.Map || p.game.LastMapStart(ctx) > started)
		})
	}
	return nil
}

// completes reports whether the game may have taken asked for running, as it
// completes a partial name, and a workshop map's id.
func completes(running, asked string) bool {
	return strings.Contains(strings.ToLower(running), strings.ToLower(strings.TrimPrefix(asked, "workshop/")))
}
