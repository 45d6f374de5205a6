package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

type toolsCommand struct {
	Config string `placeholder:"CONFIG" help:"${config_help}"`
	toolsetsFlag
}

// Run lists what an agent on stdio is offered.
func (c *toolsCommand) Run(ctx context.Context, term *terminal) error {
	config, err := procedures.LoadConfig(c.Config)
	if err != nil {
		return err
	}
	return withIdleApp(ctx, term, config, func(app *procedures.App) error {
		offered := c.Toolsets.narrow(mcpOptions(app)).Keep
		table := tabwriter.NewWriter(term.out, 0, 0, 2, ' ', 0)
		for _, p := range app.Router().Procedures() {
			if p.IsTool() && offered(p) {
				firstSentence, _, _ := strings.Cut(p.Description(), ". ")
				fmt.Fprintf(table, "%s\t%s.\n", p.ToolName(), strings.TrimSuffix(firstSentence, "."))
			}
		}
		return table.Flush()
	})
}

// withIdleApp runs use with an app that is only there to be described: it
// reaches no game, and leaves nothing behind.
func withIdleApp(ctx context.Context, term *terminal, config procedures.Config, use func(*procedures.App) error) error {
	return inTempDir(func(dir string) error {
		config.File, config.DataDir = cmp.Or(config.File, filepath.Join(dir, "config.json")), filepath.Join(dir, "data")
		app, err := procedures.Open(ctx, config, procedures.Options{Logger: term.log})
		if err != nil {
			return err
		}
		return errors.Join(use(app), app.Close())
	})
}
