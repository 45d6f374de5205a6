package procedures

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"path/filepath"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const (
	bridgeSource = "mcp_bridge.sp"
	bridgeBinary = "mcp_bridge.smx"
	tokensFile   = "addons/sourcemod/data/mcp_bridge.tokens"
)

// installBridge lays the plugin's sources, settings and build into the game, and returns the build's path.
func installBridge(ctx context.Context, server ServerConfig, paths gamePaths) (string, error) {
	compiler := &spcomp.Compiler{Bin: paths.Spcomp, ScriptingDir: paths.Scripting}
	if _, err := compiler.Find(); err != nil {
		return "", err
	}
	err := fs.WalkDir(plugin.Sources(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := fs.ReadFile(plugin.Sources(), name)
		if err != nil {
			return err
		}
		return install(ctx, filepath.Join(paths.Scripting, name), &workspace.Content{Data: source})
	})
	if err != nil {
		return "", err
	}

	build, err := compiler.Compile(ctx, spcomp.Job{Source: filepath.Join(paths.Scripting, bridgeSource)})
	if err != nil {
		return "", err
	}
	if !build.OK {
		return "", fmt.Errorf("the bridge plugin, which needs SourceMod 1.12 or later, did not compile:\n%s", build.Raw)
	}
	if err := installSettings(ctx, server, paths); err != nil {
		return "", err
	}
	binary := filepath.Join(paths.Plugins, bridgeBinary)
	return binary, install(ctx, binary, &workspace.Content{Data: build.Binary})
}

func installSettings(ctx context.Context, server ServerConfig, paths gamePaths) error {
	if server.Socket.Port == 0 {
		return nil
	}
	var faults []error
	for name, data := range bridgeSettings(server) {
		file, content := filepath.Join(paths.GameRoot, name), &workspace.Content{Data: data}
		if name == tokensFile {
			content.Mode = 0o640
		} else if exists(file) && listensEverywhere(server) {
			continue // only the user knows which of our addresses the game can dial
		}
		faults = append(faults, install(ctx, file, content))
	}
	return errors.Join(faults...)
}

func bridgeSettings(server ServerConfig) map[string][]byte {
	host := server.Socket.Host
	if listensEverywhere(server) {
		host = defaultHost
	}
	return plugin.Settings(host, server.Socket.Port, server.tokens())
}

func listensEverywhere(server ServerConfig) bool {
	address, err := netip.ParseAddr(server.Socket.Host)
	return err == nil && address.IsUnspecified()
}

// install writes a file atomically. A new one goes to the owner of its folder,
// because the game often runs as another user.
func install(ctx context.Context, path string, content *workspace.Content) error {
	dir := filepath.Dir(path)
	for !exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	files := workspace.New(workspace.Options{Dirs: map[workspace.Root]string{workspace.Scripting: dir}})
	file, err := files.Resolve(workspace.Scripting, path)
	if err == nil {
		err = file.Update(ctx, func(*workspace.Content) (*workspace.Content, error) { return content, nil })
	}
	if err != nil {
		return fmt.Errorf("installing %s: %w", path, err)
	}
	return nil
}
