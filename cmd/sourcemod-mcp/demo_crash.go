package main

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

// stageCrash changes a cfg and then kills the simulator, so that the demo has an incident with evidence.
func stageCrash(ctx context.Context, app *procedures.App, game *plugintest.Simulator) error {
	if _, err := callAsOwner[any](ctx, app, "cfg.set_cvar", map[string]string{"path": "server.cfg", "cvar": "sv_gravity", "value": "750"}); err != nil {
		return err
	}
	// A crash is the end of a run that was seen, so the game is looked at before it and after.
	if _, err := callAsOwner[any](ctx, app, "get_incidents", struct{}{}); err != nil {
		return err
	}
	if err := game.Restart(); err != nil {
		return err
	}
	game.Console("exec server.cfg")
	_, err := callAsOwner[any](ctx, app, "get_incidents", struct{}{})
	return err
}
