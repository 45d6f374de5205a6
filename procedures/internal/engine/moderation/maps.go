package moderation

import (
	"context"
	"errors"
	"fmt"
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

	// A server that has no map yet has no state. One that is silent may be on this map already.
	before, err := p.game.Link.State(ctx)
	if errors.Is(err, plugin.ErrOutcomeUnknown) {
		return router.Errorf(router.ServiceUnavailable, "nothing was sent, because the server does not say which map it is on; it may be frozen or changing map")
	}
	started, _ := p.game.LastMapStart(ctx)
	p.verify = func(ctx context.Context, output string) (string, error) {
		if printedLine(output, "changelevel failed") {
			return "the server could not load the map " + name, nil
		}
		return p.awaitMap(ctx, name, before, started)
	}
	return nil
}

// awaitMap waits for a load. The name alone proves none if the map from before has it too.
func (p *Plan) awaitMap(ctx context.Context, name string, before plugin.State, started int64) (string, error) {
	var blind error
	failure, err := p.await(ctx, mapWait, "the server has not loaded that map", func(state plugin.State) bool {
		switch {
		case !completes(state.Map, name):
			return false
		case state.Map != before.Map:
			return true
		case before.FromStatus:
			blind = errors.New("there is no bridge plugin")
			return true
		}
		var last int64
		last, blind = p.game.LastMapStart(ctx)
		return blind != nil || last > started
	})
	if blind != nil {
		return "", unread(fmt.Errorf("the server was on %s already, and a new load cannot be seen: %w", before.Map, blind))
	}
	return failure, err
}

// completes reports whether the game may have taken asked for running, as it
// completes a partial name, and a workshop map's id.
func completes(running, asked string) bool {
	return strings.Contains(strings.ToLower(running), strings.ToLower(strings.TrimPrefix(asked, "workshop/")))
}
