package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const bridgeSource = "mcp_bridge.sp"

// An Installation says what [Game.Install] did.
type Installation struct {
	// Plugin is the build's path.
	Plugin string
	// Replaced are the files that had other content, which the file history now has.
	Replaced []string
	Advice   []string
}

// An installer puts the bridge plugin into a game, and loses no file in doing so.
type installer struct {
	Installation
	game    *Game
	servers []*game.Server
	// replacements wait to be made as one change, so that one undo restores the earlier plugin whole.
	replacements []workspace.Edit
}

// Install puts the bridge plugin into the game, for each of a config's servers that runs from its folder.
func (g *Game) Install(ctx context.Context, servers []*game.Server) (Installation, error) {
	if files := servers[0].Remote; files != nil {
		g.Disconnect() // a host may allow only one connection
		g.FS = files
		files.RetrySignIn()
		if _, err := files.Home(ctx); err != nil {
			return Installation{}, err
		}
	}
	in := installer{game: g, servers: servers}
	for _, s := range servers {
		err := in.install(ctx, s)
		if err == nil {
			err = in.replace(ctx, s)
		}
		if err != nil {
			in.Plugin = ""
			return in.Installation, err
		}
	}
	return in.Installation, nil
}

func (in *installer) install(ctx context.Context, s *game.Server) error {
	if !in.game.exists(ctx, s.Paths.SourceMod) {
		return fmt.Errorf("the config leads to %s, but SourceMod is in %s: set paths.scriptingDir and paths.pluginsDir, or replace the config with --force",
			s.Paths.SourceMod, strings.Join(in.game.sourceMods, ", "))
	}
	if carriers := inspect(gamefs.Remembering(ctx), s, plugin.Status{}).checkCarriers(ctx); carriers.Status != checkOK {
		in.Advice = append(in.Advice, carriers.Detail+" "+carriers.Fix)
	}
	binary := gamefs.Join(s.Paths.Plugins, plugin.BridgeFile)
	if binary == in.Plugin {
		return in.installSettings(ctx, s)
	}
	build, err := in.buildBridge(ctx, s)
	if err != nil {
		return err
	}
	for name, source := range bridgeSources() {
		if err := in.put(ctx, s, gamefs.Join(s.Paths.Scripting, name), source); err != nil {
			return err
		}
	}
	if err := in.installSettings(ctx, s); err != nil {
		return err
	}
	in.Plugin = binary
	return in.put(ctx, s, binary, build)
}

// buildBridge compiles a copy on this machine, so a failure leaves the game's files as they were.
func (in *installer) buildBridge(ctx context.Context, s *game.Server) ([]byte, error) {
	build, err := s.Compiler.CompileTree(ctx, plugin.Sources(), bridgeSource)
	if err == nil && !build.OK {
		err = fmt.Errorf("the bridge plugin, which needs SourceMod 1.12 or later, did not compile:\n%s", build.Raw)
	}
	if warning, found := tooNew(build); found {
		in.Advice = append(in.Advice, warning)
	}
	return build.Binary, err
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

func (in *installer) sharesFolder() bool { return in.game.isShared() || len(in.servers) > 1 }

func (in *installer) installSettings(ctx context.Context, s *game.Server) error {
	if s.SocketPort == 0 {
		return nil
	}
	if err := in.installTokens(ctx, s); err != nil {
		return err
	}
	ports := in.game.readDialledPorts(ctx, s.Paths.GameRoot)
	name := ports.fileOf(s.RCONPort)
	if name == sharedSettings && ports[name] != 0 && ports[name] != s.SocketPort && in.sharesFolder() {
		name = ownSettings(s.RCONPort)
	}
	ports[name] = s.SocketPort
	if err := in.putSettings(ctx, s, name, s.Settings); err != nil || name != sharedSettings {
		return err
	}

	// Every instance loads the plugin. One that dialled our port too would be taken for our game.
	for _, gamePort := range in.gamePorts() {
		if own := ownSettings(gamePort); gamePort != s.RCONPort && ports[own] == 0 {
			ports[own] = ports.unused()
			if err := in.putSettings(ctx, s, own, game.Settings{SocketHost: Loopback, SocketPort: ports[own]}); err != nil {
				return err
			}
		}
	}
	return nil
}

// gamePorts returns the known ports of the folder's instances, if there are several.
func (in *installer) gamePorts() (ports []int) {
	for _, s := range in.servers {
		ports = append(ports, s.RCONPort)
	}
	if in.game.instances.several() {
		for _, other := range in.game.instances.likely {
			port, _ := other.port()
			ports = append(ports, port)
		}
	}
	return slices.DeleteFunc(ports, func(port int) bool { return port == 0 })
}

func (in *installer) putSettings(ctx context.Context, s *game.Server, name string, dialled game.Settings) error {
	file := gamefs.Join(s.Paths.GameRoot, settingsDir, name)
	data, _ := newSettings(dialled)
	if theirs, err := in.game.read(ctx, file); err == nil {
		if data, err = redirect(theirs, dialled); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return in.put(ctx, s, file, data)
}

func (in *installer) installTokens(ctx context.Context, s *game.Server) error {
	file := gamefs.Join(s.Paths.SourceMod, tokensFile)
	theirs, err := in.game.readTokens(ctx, s.Paths.SourceMod)
	switch {
	case err != nil:
		return fmt.Errorf("reading the link tokens: %w", err)
	case theirs == s.Tokens:
		return nil
	case s.Tokens == plugin.Tokens{}, theirs != plugin.Tokens{} && in.sharesFolder():
		in.Advice = append(in.Advice, fmt.Sprintf("The link tokens in %s were left as they are, since another config may use them. "+
			"Copy them to socket.pluginToken and socket.serverToken of the server %s.", file, s.Name))
		return nil
	}
	_, tokens := newSettings(s.Settings)
	return in.write(ctx, file, tokens, 0o640)
}

// put writes a new file at once, and adds one that has other content to the replacements.
func (in *installer) put(ctx context.Context, s *game.Server, file string, data []byte) error {
	old, err := in.game.read(ctx, file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return in.write(ctx, file, data, 0)
	case err == nil && bytes.Equal(old, data):
		return nil
	}
	target, outside := s.Files.At(ctx, "", file)
	if outside != nil {
		in.Advice = append(in.Advice, file+" was replaced. It lies outside the folders that the file history covers, so no copy is kept.")
		return in.write(ctx, file, data, 0)
	}
	in.replacements = append(in.replacements, workspace.Put(target, data))
	return nil
}

func (in *installer) replace(ctx context.Context, s *game.Server) error {
	if _, err := s.Files.Change(ctx, in.replacements...); err != nil {
		return fmt.Errorf("renewing the bridge plugin: %w", err)
	}
	for _, edit := range in.replacements {
		in.Replaced = append(in.Replaced, edit.Path.Abs)
	}
	in.replacements = nil
	return nil
}

// write is for what the file history must not have, or need not.
func (in *installer) write(ctx context.Context, file string, data []byte, mode fs.FileMode) error {
	// A write makes the folders below its root, so the root is the nearest one that exists.
	name := gamefs.At(file)
	for root := file; !in.game.exists(ctx, root) && root != gamefs.Join(root, ".."); {
		root = gamefs.Join(root, "..")
		rel, _ := gamefs.Below(root, file)
		name = gamefs.Name{Root: root, Rel: rel}
	}
	if err := gamefs.WriteFile(ctx, in.game, name, data, gamefs.WriteOptions{Mode: mode}); err != nil {
		return fmt.Errorf("installing %s: %w", file, err)
	}
	return nil
}
