package main

import (
	"context"
	"embed"
	"os"
	"path/filepath"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

//go:embed demo_package
var demoPackage embed.FS

// installDemoPackage gives the Packages page something to show. It has only configs, since the simulator runs no plugin.
func installDemoPackage(ctx context.Context, app *procedures.App, config procedures.Config) error {
	release := filepath.Join(config.Paths.ScratchDir, "league-configs-1.0")
	defer os.RemoveAll(release)
	if err := os.CopyFS(release, demoPackage); err != nil {
		return err
	}
	_, err := callAsOwner[struct{}](ctx, app, "install_package", map[string]string{"path": release})
	return err
}
