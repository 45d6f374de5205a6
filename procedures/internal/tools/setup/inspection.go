package setup

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cvar"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
)

const runInit = "Run `sourcemod-mcp init GAMEDIR`"

// An inspection is one look at a server: at its files, and at the running game if that answers.
type inspection struct {
	*game.Server
	machine machine
	status  plugin.Status
	ping    struct{ Boot, Digest, Socket string }

	cfgs      *cfgFiles
	instances instances
	// instance is the one of them that the config is for.
	instance instance
}

func inspect(ctx context.Context, s *game.Server, status plugin.Status) *inspection {
	i := &inspection{Server: s, machine: machine{s.FS}, status: status}
	_ = json.Unmarshal(status.Ping, &i.ping) // the older plugin sends none of them
	i.cfgs = openCfgFiles(ctx, i.machine, s.Paths)
	i.instances = findInstances(ctx, i.cfgs, s.Paths.GameRoot)
	i.instance = i.instances.closestTo(s.RCONPort, s.RCONPassword)
	if live := i.liveValue(ctx, "servercfgfile"); live != "" && cfgName(live) != i.instance.serverCfg {
		i.instance = instance{serverCfg: cfgName(live), startup: i.cfgs.startup(ctx, live)}
	}
	return i
}

func (i *inspection) gameAnswers() bool {
	return i.status.Via == plugin.ViaRCON || i.status.Via == plugin.ViaSocket
}

// liveValue is "" if the game does not answer, or lacks the cvar.
func (i *inspection) liveValue(ctx context.Context, name string) string {
	if !i.gameAnswers() {
		return ""
	}
	info, _ := cvar.Read(ctx, i.Link, name)
	return info.Value
}

func checkGame(ctx context.Context, s *game.Server) []Check {
	i := inspect(ctx, s, s.Link.Status(ctx))
	return slices.Concat(i.checkInstallation(ctx), i.checkLink(ctx), i.checkGameFolder(ctx), i.checkStartup(ctx))
}

func checkServer(ctx context.Context, s *game.Server) []Check {
	check := checkGame
	if s.Remote != nil {
		check = checkRemoteServer
	}
	checks := check(ctx, s)
	for n := range checks {
		checks[n].Server = s.Name
	}
	return checks
}
