package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
)

// withApp runs use with the app of the config at path, as one of the processes that share it.
// It is for a command that exits when it is done.
func withApp(ctx context.Context, term *terminal, path string, use func(*procedures.App, procedures.Config) error) error {
	return withAppOptions(ctx, term, path, procedures.Options{ShortLived: true}, use)
}

// withLastingApp is withApp for a command that serves until it is stopped, and so runs the schedules.
func withLastingApp(ctx context.Context, term *terminal, path string, use func(*procedures.App, procedures.Config) error) error {
	return withAppOptions(ctx, term, path, procedures.Options{}, use)
}

func withAppOptions(ctx context.Context, term *terminal, path string, opts procedures.Options, use func(*procedures.App, procedures.Config) error) (err error) {
	config, err := procedures.LoadConfig(path)
	if err != nil {
		return err
	}
	group := transport.NewGroup(transport.GroupOptions{Dir: config.DataDir, Version: version(), Subject: subject(config), Logger: term.log})
	opts.Version, opts.Logger, opts.Middleware = version(), term.log, []router.Middleware{group.Middleware()}
	app, err := procedures.Open(ctx, config, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, app.Close()) }()
	if err := group.Join(ctx, app.Router(), app); err != nil {
		return err
	}
	defer group.Leave()
	defer app.StopSchedules()
	return use(app, config)
}

// subject holds the settings that a process must not lose by forwarding its calls. The game
// tells apart two configs that share a dataDir only because they share a folder.
func subject(c procedures.Config) string {
	game := fmt.Sprintf("the game with RCON at %s:%d, socket port %d and gameRoot %q", c.RCON.Host, c.RCON.Port, c.Socket.Port, c.Paths.GameRoot)
	if c.Approval != "" {
		return fmt.Sprintf("%s, with approval %q", game, c.Approval)
	}
	return game
}

// callAsOwner calls a procedure for the person at the command line.
func callAsOwner[Out any](ctx context.Context, app *procedures.App, path string, input any) (out Out, err error) {
	raw, err := json.Marshal(input)
	if err != nil {
		return out, fmt.Errorf("encoding the input of %s: %w", path, err)
	}
	result, err := app.Router().Call(router.WithCaller(ctx, app.Owner("cli")), path, raw)
	if err != nil {
		return out, err
	}
	return out, json.Unmarshal(result, &out)
}

func mcpOptions(app *procedures.App) *mcpbridge.Options {
	return &mcpbridge.Options{Name: program, Version: version(), Instructions: app.Instructions(), Keep: app.Offers}
}
