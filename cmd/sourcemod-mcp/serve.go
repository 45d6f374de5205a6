package main

import (
	"context"
	"fmt"
	"net"
	"strconv"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/panel"
)

type serveCommand struct {
	Config string `arg:"" optional:"" help:"${config_help}"`
	toolsetsFlag
}

func (c *serveCommand) Run(ctx context.Context, term *terminal) error {
	return withLastingApp(ctx, term, c.Config, func(app *procedures.App, config procedures.Config) error {
		listener, err := listen(ctx, config.HTTP.Host, config.HTTP.Port)
		if err != nil {
			return fmt.Errorf("%w; if another program has the port, set http.port in %s", err, config.File)
		}
		defer func() { _ = listener.Close() }()
		if address := listener.Addr().(*net.TCPAddr); !address.IP.IsLoopback() {
			term.log.Warn("passwords and keys cross the network in clear text unless a TLS proxy is in front", "listening", address)
		}
		if err := announce(ctx, term, app, config); err != nil {
			return err
		}
		opts := httpOptions(term, app, config)
		opts.MCP = c.Toolsets.narrow(opts.MCP)
		return serveHTTP(ctx, listener, app, opts)
	})
}

func listen(ctx context.Context, host string, port int) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
}

func announce(ctx context.Context, term *terminal, app *procedures.App, config procedures.Config) error {
	status, err := callAsOwner[struct{ SetupNeeded bool }](ctx, app, "auth.status", struct{}{})
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Panel: %s/\nMCP:   %[1]s/api/mcp (for a key: %s key create NAME --role ROLE)\n", config.PanelURL(), program)
	if status.SetupNeeded {
		// The owner may be about to open one that setup-link printed.
		link, err := newOwnerLink(ctx, app, config, linkRequest{KeepPending: true})
		if err != nil {
			return err
		}
		text += fmt.Sprintf("\n%s\n\n  %s\n", link.advice(), link.URL)
	}
	_, err = fmt.Fprint(term.out, text)
	return err
}

// publicURL lets the Host check pass a name in http.host, which the printed links hold.
func publicURL(config procedures.Config) string {
	if config.HTTP.Host == "localhost" || net.ParseIP(config.HTTP.Host) != nil {
		return config.HTTP.PublicURL
	}
	return config.PanelURL()
}

func httpOptions(term *terminal, app *procedures.App, config procedures.Config) transport.HTTPOptions {
	return transport.HTTPOptions{
		Auth:           app,
		MCP:            mcpOptions(app),
		Narrow:         toolsetsInURL,
		Pages:          panel.Files(),
		PublicURL:      publicURL(config),
		CallsPerMinute: config.Limits.CallsPerMinute,
		Refused:        app.Refused,
		Logger:         term.log,
	}
}

func serveHTTP(ctx context.Context, listener net.Listener, app *procedures.App, opts transport.HTTPOptions) error {
	handler, err := transport.NewHandler(app.Router(), opts)
	if err != nil {
		return err
	}
	return transport.Serve(ctx, listener, handler)
}
