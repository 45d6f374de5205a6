package procedures

import (
	"context"
	"log/slog"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// A gameServer is all that we hold for one game server.
type gameServer struct {
	name   string
	config ServerConfig
	paths  gamePaths
	log    *slog.Logger
	link   *plugin.Link

	filesServer
	devServer
	telemetryServer
}

func (a *App) newServer(name string) (*gameServer, error) {
	config, _ := a.config.server(name)
	s := &gameServer{name: name, config: config, paths: findPaths(config), log: a.log.With("server", name)}

	var err error
	s.link, err = plugin.NewLink(plugin.Config{
		Listen:       config.listenAddress(),
		Tokens:       config.tokens(),
		RCONAddress:  config.rconAddress(),
		RCONPassword: config.RCON.Password,
		Logger:       s.log,
	})
	if err != nil {
		return nil, err
	}
	a.jobs.add(func(ctx context.Context) {
		if err := s.link.Run(ctx); err != nil && ctx.Err() == nil {
			s.log.Error("the link stopped", "error", err)
		}
	})

	a.wireFilesServer(s)
	a.wireTelemetryServer(s)
	a.wireDevServer(s)
	return s, nil
}

func (s *ServerConfig) tokens() plugin.Tokens {
	return plugin.Tokens{Plugin: s.Socket.PluginToken, Server: s.Socket.ServerToken}
}
