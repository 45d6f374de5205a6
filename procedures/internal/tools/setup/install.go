package setup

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
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// Loopback is the host that everything listens on and dials unless told otherwise.
const Loopback = "127.0.0.1"

const (
	bridgeSource = "mcp_bridge.sp"
	bridgeBinary = "mcp_bridge.smx"
	settingsFile = "cfg/sourcemod/mcp_bridge.cfg"
	tokensFile   = "addons/sourcemod/data/mcp_bridge.tokens"
)

// An installer puts the bridge plugin into a game, and loses no file in doing so.
type installer struct {
	*game.Server
	replaced []string
}

// InstallBridge puts the bridge plugin into a game. It returns the build's path,
// and the files that had other content, which the file history now has.
func InstallBridge(ctx context.Context, s *game.Server) (build string, replaced []string, err error) {
	in := installer{Server: s}
	build, err = in.installBridge(ctx)
	return build, in.replaced, err
}

// installBridge lays the plugin's sources, settings and build into the game, and returns the build's path.
func (in *installer) installBridge(ctx context.Context) (string, error) {
	compiler := &spcomp.Compiler{Bin: in.Paths.Spcomp, ScriptingDir: in.Paths.Scripting}
	if _, err := compiler.Find(); err != nil {
		return "", err
	}
	for name, source := range bridgeSources() {
		if err := in.put(ctx, filepath.Join(in.Paths.Scripting, name), source); err != nil {
			return "", err
		}
	}
	build, err := compiler.Compile(ctx, spcomp.Job{Source: filepath.Join(in.Paths.Scripting, bridgeSource)})
	if err != nil {
		return "", err
	}
	if !build.OK {
		return "", fmt.Errorf("the bridge plugin, which needs SourceMod 1.12 or later, did not compile:\n%s", build.Raw)
	}
	if err := in.installSettings(ctx); err != nil {
		return "", err
	}
	binary := filepath.Join(in.Paths.Plugins, bridgeBinary)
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
	if in.SocketPort == 0 {
		return nil
	}
	settings := bridgeSettings(in.Settings)
	if tokens, given := settings[tokensFile]; given {
		if err := install(ctx, filepath.Join(in.Paths.GameRoot, tokensFile), &workspace.Content{Data: tokens, Mode: 0o640}); err != nil {
			return err
		}
	}
	file, data := filepath.Join(in.Paths.GameRoot, settingsFile), settings[settingsFile]
	if theirs, err := os.ReadFile(file); err == nil {
		if data, err = redirect(theirs, in.Settings); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return in.put(ctx, file, data)
}

// redirect edits the plugin's settings so that it dials us, and changes no other byte.
func redirect(settings []byte, server game.Settings) ([]byte, error) {
	set := func(cvar, value string) ([]byte, error) {
		file, err := cfgfile.Parse(settings)
		if err != nil {
			return nil, err
		}
		return file.Set(cvar, value)
	}
	settings, err := set("mcp_bridge_port", strconv.Itoa(server.SocketPort))
	// Only the user knows by which name a container or a tunnel reaches these.
	if err != nil || server.SocketHost == Loopback || listensEverywhere(server) {
		return settings, err
	}
	return set("mcp_bridge_host", server.SocketHost)
}

// put writes a file. Any other content that it had goes into the file history.
func (in *installer) put(ctx context.Context, path string, data []byte) error {
	old, err := os.ReadFile(path)
	if err == nil && bytes.Equal(old, data) {
		return nil
	}
	file, outside := in.Files.Resolve("", path)
	if err != nil || outside != nil {
		return install(ctx, path, &workspace.Content{Data: data})
	}
	if err := file.Write(ctx, data); err != nil {
		return fmt.Errorf("installing %s: %w", path, err)
	}
	in.replaced = append(in.replaced, path)
	return nil
}

func bridgeSettings(server game.Settings) map[string][]byte {
	host := server.SocketHost
	if listensEverywhere(server) {
		host = Loopback
	}
	return plugin.Settings(host, server.SocketPort, server.Tokens)
}

func listensEverywhere(server game.Settings) bool {
	address, err := netip.ParseAddr(server.SocketHost)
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

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
