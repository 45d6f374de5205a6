package plugin

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcon"
)

// defaultTimeout ends a call whose context has no deadline. It outlasts the 12 s
// for which a plugin's endless loop freezes the game.
const defaultTimeout = 20 * time.Second

// Config says how to reach one game server.
type Config struct {
	// Listen is the host and port that the plugin dials. Empty turns the socket off.
	Listen string
	// Tokens prove each end of the socket to the other. Without them only
	// loopback is served, and so is the older plugin, which knows no tokens.
	Tokens Tokens
	// RCONAddress is a host and port. An empty RCONPassword turns RCON off.
	RCONAddress, RCONPassword string
	// Dialer, if set, makes RCON's connections, such as through a tunnel.
	Dialer interface {
		DialContext(ctx context.Context, network, address string) (net.Conn, error)
	}
	// RefusalFile is where a refused RCON password is noted, so that no later
	// process tries it before [Link.RetryPassword] and earns a ban. Empty notes nothing.
	RefusalFile string
	// Logger may be nil.
	Logger *slog.Logger
}

// A Link talks to one game server: over the plugin's socket while that answers,
// else over RCON. It runs nothing twice. It is safe for concurrent use, and a
// call whose context has no deadline ends after 20 s.
type Link struct {
	socket *socket
	remote *remote // nil when RCON is off
	inbox  *inbox
	log    *slog.Logger
	heard  atomic.Pointer[time.Time]
}

// NewLink checks the config. It opens nothing: RCON connects on demand, and the
// socket is served by [Link.Run].
func NewLink(config Config) (*Link, error) {
	if err := config.Tokens.check(); err != nil {
		return nil, err
	}
	if _, _, err := net.SplitHostPort(config.Listen); err != nil && config.Listen != "" {
		return nil, fmt.Errorf("the socket's address: %w", err)
	}
	l := &Link{inbox: newInbox(), log: cmp.Or(config.Logger, slog.New(slog.DiscardHandler))}
	l.socket = newSocket(config.Listen, config.Tokens, l.inbox, l.log)
	if config.RCONPassword != "" {
		if _, _, err := net.SplitHostPort(config.RCONAddress); err != nil {
			return nil, fmt.Errorf("the RCON address: %w", err)
		}
		l.remote = newRemote(config.RCONAddress, config.RCONPassword)
		l.remote.client.RefusalFile = config.RefusalFile
		if config.Dialer != nil {
			l.remote.client.Dial = config.Dialer.DialContext
		}
	}
	return l, nil
}

// Run serves the socket until ctx ends, then closes every connection and returns
// nil. While the port is busy it keeps trying, [Link.Status] says so, and RCON works.
func (l *Link) Run(ctx context.Context) error {
	defer l.Close()
	l.socket.run(ctx)
	return nil
}

// Address returns where the plugin should dial. Once [Link.Run] listens, a port
// of 0 has become the one in use.
func (l *Link) Address() string {
	address, _ := l.socket.condition()
	return address
}

// Close drops the RCON connection, for a Link that was used outside [Link.Run].
func (l *Link) Close() {
	if l.remote != nil {
		l.remote.client.Disconnect()
	}
}

// RetryPassword lets the next call try an RCON password that was refused. Call
// it only when a user asks to, because the engine bans an address that keeps
// trying. It returns [ErrInvalid] if the refusal was less than 10 s ago.
func (l *Link) RetryPassword() error {
	if l.remote == nil {
		return nil
	}
	if wait := l.remote.client.Retry(); wait > 0 {
		return invalidf("the RCON password can be tried once in %v, so that the server does not ban this address; try again in %v",
			rcon.RetryInterval, wait.Truncate(time.Second)+time.Second)
	}
	return nil
}

func withDefaultTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, defaultTimeout)
}

// pause reports whether d passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// nudge wakes the reader of a channel with room for one value.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
