package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
)

type typesCommand struct{}

// Run needs no config, since the procedures are the same for all.
func (*typesCommand) Run(ctx context.Context, term *terminal) error {
	return inTempDir(func(dir string) error {
		app, err := procedures.Open(ctx, procedures.Config{File: filepath.Join(dir, "config.json")}, procedures.Options{Logger: term.log})
		if err != nil {
			return err
		}
		_, err = fmt.Fprint(term.out, transport.TypeScript(app.Router()))
		return errors.Join(err, app.Close())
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
