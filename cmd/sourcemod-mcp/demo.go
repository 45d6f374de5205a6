package main

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const loopback = "127.0.0.1"

type demoCommand struct {
	Port uint16 `default:"27180" help:"The port to serve on. 0 takes any free one."`
}

func (c *demoCommand) Run(ctx context.Context, term *terminal) error {
	listener, err := listen(ctx, loopback, int(c.Port))
	if err != nil {
		return fmt.Errorf("%w; choose another with --port, or any free one with --port 0", err)
	}
	defer listener.Close()
	return inTempDir(func(dir string) (err error) {
		config, game, err := startDemoGame(ctx, dir, portOf(listener))
		if err != nil {
			return err
		}
		defer game.Close()
		// No other process knows this config, so there is no group to join.
		app, err := procedures.Open(ctx, config, procedures.Options{Version: version(), Logger: term.log, Middleware: []router.Middleware{refuseScripts}})
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, app.Close()) }()
		if err := app.Start(ctx); err != nil {
			return err
		}
		if err := stageCrash(ctx, app, game); err != nil {
			return fmt.Errorf("staging a crash: %w", err)
		}
		banDemoCheater(game)
		if err := installDemoPackage(ctx, app, config); err != nil {
			return err
		}
		if err := scheduleDemoJobs(ctx, app); err != nil {
			return err
		}
		if err := announceDemo(ctx, term, app, config); err != nil {
			return err
		}
		opts := httpOptions(term, app, config)
		opts.MCP.Instructions = demoInstructions + opts.MCP.Instructions
		return serveHTTP(ctx, listener, app, opts)
	})
}

func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

const demoWelcome = `This is a simulated game server: its players are made up, and it runs no SourcePawn.
It was killed once as it started, so that Health has a crash to show. It has no frames to time.
%s
Ctrl-C ends the demo and removes all that it made.

Open the panel and choose a password for the account %q:

  %s

To let an agent in as an admin, paste this into your MCP client's settings:

`

func announceDemo(ctx context.Context, term *terminal, app *procedures.App, config procedures.Config) error {
	link, err := newOwnerLink(ctx, app, config, linkRequest{})
	if err != nil {
		return err
	}
	created, err := callAsOwner[struct{ Key, MCPURL string }](ctx, app, "keys.create", keyCreateCommand{Name: "demo", Role: "admin"})
	if err != nil {
		return err
	}
	compiler := "Compiling needs spcomp on PATH, and there is none."
	if bin := config.Compiler.SpcompBin; bin != "" {
		compiler = "Compiling is real, with " + bin + "."
	}
	fmt.Fprintf(term.out, demoWelcome, compiler, app.Owner("").Name, link.URL)
	return printClientEntry(term.out, struct {
		Type    string            `json:"type"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
	}{"http", created.MCPURL, map[string]string{"Authorization": "Bearer " + created.Key}})
}
