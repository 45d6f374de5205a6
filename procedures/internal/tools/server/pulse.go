package server

import (
	"context"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
)

const (
	// A game that has answered anyone within freshFor is not asked again, so that
	// more pages cost it no more commands.
	freshFor = 3 * time.Second
	pollTime = 2 * time.Second
)

type pulseInput struct{ game.Target }

type Pulse struct {
	State       string    `json:"state" validate:"oneof=up silent unreachable" jsonschema_description:"A silent game holds its connection open but does not answer, as a frozen one does."`
	LastHeardAt time.Time `json:"lastHeardAt,omitzero" jsonschema_description:"When the game last answered this process."`
	Slowdown    int       `json:"slowdown" jsonschema_description:"How many times less often a page should poll the game, since the engine logs each RCON command."`
}

// Pulse says whether the game answers. Unlike Status it is cheap enough to call every two seconds.
func (t Tools) Pulse(ctx context.Context, _ pulseInput) (Pulse, error) {
	state := t.pulseState(ctx)
	return Pulse{State: state, LastHeardAt: t.link.LastHeard().UTC().Truncate(time.Second), Slowdown: t.link.Slowdown()}, nil
}

func (t Tools) pulseState(ctx context.Context) string {
	since := time.Now().Add(-freshFor)
	if t.link.LastHeard().Before(since) {
		// A poll for events proves as much as a ping, and brings the events too.
		polling, cancel := context.WithTimeout(ctx, pollTime)
		defer cancel()
		_ = t.link.Flush(polling) // only whether the game answered matters
	}
	if t.link.LastHeard().After(since) {
		return "up"
	}
	switch status := game.Glance(ctx, t.link); {
	case status.Via != plugin.ViaNone:
		return "up"
	case status.Socket || slices.ContainsFunc(status.Problems, isSilence):
		return "silent"
	}
	return "unreachable"
}

func isSilence(p plugin.Problem) bool { return p.Code == "rcon_silent" }
