package procedures

import (
	"context"
	"net"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Owner returns the caller for a door that only this OS user can reach, such
// as stdio. device names that door in the audit log.
func (a *App) Owner(device string) router.Caller { return access.Owner(device) }

// KeyCaller returns who holds an API key, or a [router.Unauthorized] error.
func (a *App) KeyCaller(ctx context.Context, key string) (router.Caller, error) {
	return a.directory.KeyCaller(ctx, key)
}

// SessionCaller returns who is signed in with a session's token, or a
// [router.Unauthorized] error.
func (a *App) SessionCaller(ctx context.Context, token string) (router.Caller, error) {
	return a.directory.SessionCaller(ctx, token)
}

// Refused audits a request that a door turned away before it reached the router.
func (a *App) Refused(ctx context.Context, caller router.Caller, path string, err error) {
	a.audit.Refused(ctx, caller, path, err)
}

// PanelURL returns the address at which people and agents reach the HTTP
// server, without a final slash.
func (c Config) PanelURL() string {
	if c.HTTP.PublicURL != "" {
		return strings.TrimRight(c.HTTP.PublicURL, "/")
	}
	host := c.HTTP.Host
	if net.ParseIP(host).IsUnspecified() {
		host = defaultHost
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(c.HTTP.Port))
}
