package setup

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// The ports of a config that names none.
const (
	DefaultRCONPort   = 27015
	DefaultSocketPort = 27100
)

// A Proposal is the settings for a new config, and how they came about.
type Proposal struct {
	game.Settings
	// Found says where each setting is from, and Advice what is in doubt.
	Found, Advice []string
}

func (p *Proposal) found(format string, args ...any) {
	p.Found = append(p.Found, fmt.Sprintf(format, args...))
}

func (p *Proposal) advise(format string, args ...any) {
	p.Advice = append(p.Advice, fmt.Sprintf(format, args...))
}

// Propose works out a new config from the game's files. If it replaces one, old is what that said.
func (g *Game) Propose(ctx context.Context, old *game.Settings) (Proposal, error) {
	in, err := g.chooseInstance(ctx)
	if err != nil {
		return Proposal{}, err
	}
	var p Proposal
	sourceMod, err := g.chooseSourceMod(ctx, &p, in)
	if err != nil {
		return Proposal{}, err
	}
	p.Paths.GameRoot = g.Root
	if sourceMod != usualSourceMod {
		p.Paths.Scripting, p.Paths.Plugins = gamefs.Join(g.Root, sourceMod, "scripting"), gamefs.Join(g.Root, sourceMod, "plugins")
	}
	p.found("SourceMod is in %s", gamefs.Join(g.Root, sourceMod))
	g.proposePassword(&p, in)
	g.proposeAddress(ctx, &p, in)

	if g.hints.Login != nil { // its plugin could not dial us, and the login's URL names its folder
		p.Paths.GameRoot = ""
		if g.hints.SocketPort != 0 {
			p.advise("--socket-port was not used, because a game on another machine is reached over RCON.")
		}
		if g.hints.Login.Scheme == remote.FTP {
			p.advise(clearText)
		}
		return p, ctx.Err()
	}
	replaces := old != nil && old.RCONPort == p.RCONPort && g.IsAt(ctx, *old)
	g.proposeSocket(ctx, &p, in, sourceMod, replaces)
	return p, ctx.Err()
}

func (g *Game) chooseSourceMod(ctx context.Context, p *Proposal, in instance) (string, error) {
	if g.hints.SourceModDir != "" {
		told, _ := g.toldSourceMod(g.Root)
		return told, nil
	}
	if base := in.launch.get("sm_basepath"); base.value != "" {
		dir, inside := pathFrom(g.Root, base.value)
		if !inside || !g.exists(ctx, gamefs.Join(g.Root, dir)) {
			return "", fmt.Errorf("%s has +sm_basepath %s, which is not in %s; name SourceMod's folder with --sourcemod-dir", base.file, base.value, g.Root)
		}
		return dir, nil
	}
	const remedy = "name the one in the game's +sm_basepath with --sourcemod-dir"
	switch {
	case len(g.sourceMods) == 1:
		return g.sourceMods[0], nil
	case slices.Contains(g.sourceMods, usualSourceMod):
		p.advise("There are several SourceMod folders: %s. If %s is the wrong one, %s and --force.", strings.Join(g.sourceMods, ", "), usualSourceMod, remedy)
		return usualSourceMod, nil
	}
	return "", fmt.Errorf("%s holds several SourceMod folders: %s; %s", g.Root, strings.Join(g.sourceMods, ", "), remedy)
}

func (g *Game) proposePassword(p *Proposal, in instance) {
	for _, fault := range in.startup.faults {
		p.advise("The game's settings may be misread, because of %s.", fault)
	}
	switch password := in.password(); {
	case password.value == "":
		p.found("There is no RCON password in autoexec.cfg, %s or the files that they exec", in.serverCfg)
	case !utf8.ValidString(password.value) || strings.ContainsFunc(password.value, unicode.IsControl):
		p.advise("The RCON password in %s is not UTF-8 text, so a config cannot hold it. Change it to ASCII, and run init again with --force.", password.file)
	default:
		p.RCONPassword = password.value
		p.found("Read the RCON password from %s", password.file)
	}
	others := slices.DeleteFunc(slices.Clone(g.instances.all), func(other instance) bool {
		return other.password().value == "" || other.password().value == in.password().value
	})
	if len(others) > 0 && g.hints.ServerCfg == "" {
		p.advise("Another RCON password is in %s. If your server does not run %s, run init again with --server-cfg and --force.", listOf(others, ", "), in)
	}
}

func (g *Game) proposeAddress(ctx context.Context, p *Proposal, in instance) {
	port, file := in.port()
	p.RCONPort = cmp.Or(g.hints.RCONPort, port, DefaultRCONPort)
	switch {
	case g.hints.RCONPort != 0:
	case port != 0:
		p.found("The game's port is %d, going by %s", port, file)
	default:
		p.found("No file gives the game's port, so it is taken to be %d; --rcon-port sets another", p.RCONPort)
	}

	ip := cmp.Or(in.launch.get("ip"), in.startup.get("ip"))
	switch {
	case g.hints.RCONHost != "":
		p.RCONHost = g.hints.RCONHost
	case g.hints.Login != nil && g.hints.Login.Tunnel:
		p.RCONHost = Loopback
		if address, err := netip.ParseAddr(ip.value); err == nil && !address.IsUnspecified() {
			p.RCONHost = ip.value
		}
		p.found("RCON goes through the SSH connection, to %s on its host; --rcon-host sets another address", p.RCONHost)
	case g.hints.Login != nil:
		p.RCONHost = g.hints.Login.Host
		p.found("The game's address is taken to be that of its files, %s; --rcon-host sets another", p.RCONHost)
	case slices.Contains(ownAddresses(), ip.value):
		p.RCONHost = ip.value
		p.found("The game's address is %s, going by %s", ip.value, ip.file)
	default:
		if p.RCONHost = findListener(ctx, p.RCONPort); p.RCONHost != "" {
			p.found("Port %d is open on %s", p.RCONPort, p.RCONHost)
			return
		}
		p.RCONHost = Loopback
		p.found("Port %d is not open on this machine, so the game is taken to be stopped and to use %s; doctor looks again", p.RCONPort, Loopback)
	}
}

// proposeSocket leaves the port and the tokens of the folder's other instances as they are.
func (g *Game) proposeSocket(ctx context.Context, p *Proposal, in instance, sourceMod string, replaces bool) {
	ports := g.readDialledPorts(ctx, g.Root)
	tokens, _ := g.readTokens(ctx, gamefs.Join(g.Root, sourceMod)) // installing will say what is wrong
	hasTokens := tokens.Plugin != "" && tokens.Server != ""

	// Instances that differ only on their command lines leave no other sign than a port that the user names.
	usualPort, _ := in.port()
	onOtherPort := hasTokens && p.RCONPort != cmp.Or(usualPort, DefaultRCONPort)
	g.joined = !replaces && ports[sharedSettings] != 0 && (g.isShared() || onOtherPort)

	p.SocketHost, p.SocketPort = Loopback, cmp.Or(g.hints.SocketPort, ports[ownSettings(p.RCONPort)])
	switch {
	case p.SocketPort != 0:
	case g.joined:
		p.SocketPort = ports.unused()
	default:
		p.SocketPort = cmp.Or(ports[sharedSettings], portIn(in.startup.get(portCvar).value), DefaultSocketPort)
	}

	p.Tokens = plugin.NewTokens()
	if hasTokens && (!replaces || g.isShared() || len(ports) > 1) {
		p.Tokens = tokens
	}
}

func (g *Game) isShared() bool {
	return g.joined || g.instances.several() || len(g.sourceMods) > 1
}

// Unused says which hints the servers of a config that was kept do not follow.
func (g *Game) Unused(ctx context.Context, servers []*game.Server) (advice []string) {
	note := func(flag, value, remedy string, follows func(*game.Server) bool) {
		if value != "" && value != "0" && !slices.ContainsFunc(servers, follows) {
			advice = append(advice, fmt.Sprintf("%s %s was not used, because the config was kept; %s.", flag, value, remedy))
		}
	}
	h := g.hints
	note("--rcon-host", h.RCONHost, "set rcon.host in it", func(s *game.Server) bool { return s.RCONHost == h.RCONHost })
	note("--rcon-port", fmt.Sprint(h.RCONPort), "set rcon.port in it", func(s *game.Server) bool { return s.RCONPort == h.RCONPort })
	note("--socket-port", fmt.Sprint(h.SocketPort), "set socket.port in it", func(s *game.Server) bool { return s.SocketPort == h.SocketPort })
	note("--sourcemod-dir", h.SourceModDir, "set paths.scriptingDir and paths.pluginsDir in it", func(s *game.Server) bool {
		told, _ := g.toldSourceMod(g.Root)
		return strings.HasSuffix(s.Paths.SourceMod, "/"+told)
	})
	note("--server-cfg", h.ServerCfg, "name a new config for another instance, or replace this one with --force", func(s *game.Server) bool {
		in, err := g.chooseInstance(ctx)
		port, _ := in.port()
		return err == nil && in.password().value == s.RCONPassword && cmp.Or(port, s.RCONPort) == s.RCONPort
	})
	return advice
}
