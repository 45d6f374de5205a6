package main

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
)

type stdioCommand struct {
	Config string `arg:"" optional:"" help:"${config_help}"`
	toolsetsFlag
}

func (c *stdioCommand) Run(ctx context.Context, term *terminal) error {
	return withLastingApp(ctx, term, c.Config, func(app *procedures.App, _ procedures.Config) error {
		return transport.ServeStdio(ctx, app.Router(), app.Owner("stdio"), c.Toolsets.narrow(mcpOptions(app)), term.in, term.out)
	})
}
