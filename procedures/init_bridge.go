package procedures

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"iter"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const (
	bridgeSource = "mcp_bridge.sp"
	bridgeBinary = "mcp_bridge.smx"
	settingsFile = "cfg/sourcemod/mcp_bridge.cfg"
	tokensFile   = "addons/sourcemod/data/mcp_bridge.tokens"
)

// An installer puts the bridge plugin into a game, and loses no file in doing so.
type installer struct {
	*gameServer
	replaced []string
}

// installBridge lays the plugin's sources, settings and build into the game, and returns the build's path.
func (in *installer) installBridge(ctx context.Context) (string, error) {
	compiler := &spcomp.Compiler{Bin: in.paths.Spcomp, ScriptingDir: in.paths.Scripting}
	if _, err := compiler.Find(); err != nil {
		return "", err
	}
	for name, source := range bridgeSources() {
		if err := in.put(ctx, filepath.Join(in.paths.Scripting, name), source); err != nil {
			return "", err
		}
	}
	build, err := compiler.Compile(ctx, spcomp.Job{Source: filepath.Join(in.paths.Scripting, bridgeSource)})
	if err != nil {
		return "", err
	}
	if !build.OK {
		return "", fmt.Errorf("the bridge plugin, which needs SourceMod 1.12 or later, did not compile:\n%s", build.Raw)
	}
	if err := in.installSettings(ctx); err != nil {
		return "", err
	}
	binary := filepath.Join(in.paths.Plugins, bridgeBinary)
	return binary, in.put(ctx, binary, build.Binary)
}

// bridgeSources yields each of the plugin's sources by its path under the scripting folder.
func bridgeSources() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		// Of what is embedded, only a folder cannot be read.
		_ = fs.WalkDir(plugin.Sources(), ".", func(name string, _ fs.DirEntry, _ error) error {
			if source, err := fs.ReadFile(plugin.Sources(), name); err == nil && !yield(name, source) {
				return fs.SkipAll
			}
			return nil
		})
	}
}

func (in *installer) installSettings(ctx context.Context) error {
	if in.config.Socket.Port == 0 {
		return nil
	}
	settings := bridgeSettings(in.config)
	if tokens, given := settings[tokensFile]; given {
		if err := install(ctx, filepath.Join(in.paths.GameRoot, tokensFile), &workspace.Content{Data: tokens, Mode: 0o640}); err != nil {
			return err
		}
	}
	file, data := filepath.Join(in.paths.GameRoot, settingsFile), settings[settingsFile]
	if theirs, err := os.ReadFile(file); err == nil {
		if data, err = redirect(theirs, in.config); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return in.put(ctx, file, data)
}

// redirect edits the plugin's settings so that it dials us, and changes no other byte.
func redirect(settings []byte, server ServerConfig) ([]byte, error) {
	set := func(cvar, value string) ([]byte, error) {
		file, err := cfgfile.Parse(settings)
		if err != nil {
			return nil, err
		}
		return file.Set(cvar, value)
	}
	settings, err := set("mcp_bridge_port", strconv.Itoa(server.Socket.Port))
	// Only the user knows by which name a container or a tunnel reaches these.
	if err != nil || server.Socket.Host == defaultHost || listensEverywhere(server) {
		return settings, err
	}
	return set("mcp_bridge_host", server.Socket.Host)
}

// put writes a file. Any other content that it had goes into the file history.
func (in *installer) put(ctx context.Context, path string, data []byte) error {
	old, err := os.ReadFile(path)
	if err == nil && bytes.Equal(old, data) {
		return nil
	}
	file, outside := in.files.Resolve("", path)
	if err != nil || outside != nil {
		return install(ctx, path, &workspace.Content{Data: data})
	}
	if err := file.Write(ctx, data); err != nil {
		return fmt.Errorf("installing %s: %w", path, err)
	}
	in.replaced = append(in.replaced, path)
	return nil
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
