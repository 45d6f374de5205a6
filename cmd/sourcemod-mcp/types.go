package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
)

type typesCommand struct{}

// Run needs no config, since the procedures are the same for all.
func (*typesCommand) Run(ctx context.Context, term *terminal) error {
	return withIdleApp(ctx, term, procedures.Config{}, func(app *procedures.App) error {
		_, err := fmt.Fprint(term.out, transport.TypeScript(app.Router()))
		return err
	})
}

// inTempDir runs use with a private folder, which it then removes.
func inTempDir(use func(dir string) error) (err error) {
	dir, err := os.MkdirTemp("", program+"-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	return use(dir)
}
