package group

import (
	"context"
	"net"
)

// UseSocket replaces the group's socket, since a real one stops a synctest clock.
func (g *Group) UseSocket(listen func() net.Listener, connect func() (net.Conn, error)) {
	g.listen = func(context.Context, string) (net.Listener, error) { return listen(), nil }
	g.connect = func(context.Context, string) (net.Conn, error) { return connect() }
}
