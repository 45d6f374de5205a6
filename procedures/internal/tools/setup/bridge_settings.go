package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

const (
	portCvar = "mcp_bridge_port"
	// settingsDir, under the game's folder, has the files that tell the plugin where to dial.
	settingsDir = "cfg/sourcemod"
	// sharedSettings is for each instance that has no file of its own.
	sharedSettings = "mcp_bridge.cfg"
	// tokensFile is under SourceMod's folder.
	tokensFile = "data/" + game.TokensName
)

var settingsName = regexp.MustCompile(`^mcp_bridge(_\d+)?\.cfg$`)

// ownSettings names the file that the instance on a port reads in place of [sharedSettings].
func ownSettings(gamePort int) string { return fmt.Sprintf("mcp_bridge_%d.cfg", gamePort) }

// dialledPorts has the port that each of a game's settings files makes the plugin dial.
type dialledPorts map[string]int

func (m machine) readDialledPorts(ctx context.Context, gameRoot string) dialledPorts {
	ports := dialledPorts{}
	for _, name := range m.names(ctx, gamefs.Join(gameRoot, settingsDir)) {
		if !settingsName.MatchString(name) {
			continue
		}
		var port cfgfile.Setting
		data, _ := m.read(ctx, gamefs.Join(gameRoot, settingsDir, name)) // one that the game cannot read sets nothing
		if file, err := cfgfile.Parse(data); err == nil {
			port, _ = file.Get(portCvar)
		}
		ports[name] = cmp.Or(portIn(port.Value), DefaultSocketPort)
	}
	return ports
}

// fileOf names the settings that the instance on a port reads.
func (p dialledPorts) fileOf(gamePort int) string {
	if own := ownSettings(gamePort); p[own] != 0 {
		return own
	}
	return sharedSettings
}

func (p dialledPorts) unused() int {
	taken := slices.Collect(maps.Values(p))
	port := DefaultSocketPort + 1
	for slices.Contains(taken, port) {
		port++
	}
	return port
}

// readTokens reads the game's tokens as the plugin does. There are none if the file is missing.
func (m machine) readTokens(ctx context.Context, sourceMod string) (tokens plugin.Tokens, err error) {
	data, err := m.read(ctx, gamefs.Join(sourceMod, tokensFile))
	if errors.Is(err, fs.ErrNotExist) {
		return tokens, nil
	}
	for line := range strings.Lines(strings.TrimPrefix(string(data), textfile.BOM)) {
		switch words := strings.Fields(line); {
		case len(words) == 2 && words[0] == "plugin":
			tokens.Plugin = words[1]
		case len(words) == 2 && words[0] == "server":
			tokens.Server = words[1]
		}
	}
	return tokens, err
}

// newSettings returns the content of a new settings file, and of the tokens' file.
func newSettings(server game.Settings) (settings, tokens []byte) {
	host := server.SocketHost
	if listensEverywhere(server) {
		host = Loopback
	}
	files := plugin.Settings(host, server.SocketPort, server.Tokens)
	return files[path.Join(settingsDir, sharedSettings)], files[path.Join(usualSourceMod, tokensFile)]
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
	settings, err := set(portCvar, strconv.Itoa(server.SocketPort))
	// Only the user knows by which name a container or a tunnel reaches these.
	if err != nil || server.SocketHost == Loopback || listensEverywhere(server) {
		return settings, err
	}
	return set("mcp_bridge_host", server.SocketHost)
}

func listensEverywhere(server game.Settings) bool {
	address, err := netip.ParseAddr(server.SocketHost)
	return err == nil && address.IsUnspecified()
}
