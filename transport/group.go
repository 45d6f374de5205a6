package transport

import (
	"context"
	"log/slog"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/group"
)

// A Leader is the part of an application that only one process may run.
type Leader interface {
	// Start is called when this process begins to lead. It must not block, and
	// what it starts runs until Stop.
	Start(ctx context.Context) error
	// Sweep clears away what no process uses. It is called between Start and
	// Stop, in the first process to join and in the last to leave.
	Sweep()
	// Stop is called once the calls in flight have ended.
	Stop()
}

// GroupOptions configures a [Group].
type GroupOptions struct {
	// Dir is the folder that the processes share. The group keeps its locks
	// and its socket in a private subfolder.
	Dir string
	// Version names the build. A process forwards calls to no other version.
	Version string
	// Subject says what the process serves, such as "the shop at db1:5432". A
	// process forwards calls to none with another subject.
	Subject string
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// A Group lets several processes of one OS user serve one application. The one
// that holds a lock runs every call; the others forward theirs to it, and one
// of them takes over when it goes.
type Group struct {
	member *group.Group
}

// NewGroup returns a group that is not joined yet. Build the router with its
// [Group.Middleware] outermost, then call [Group.Join].
func NewGroup(opts GroupOptions) *Group { return &Group{group.New(group.Options(opts))} }

// Middleware runs each call in the leading process. It must be the router's
// outermost, so that the rest, such as limits and audit, runs once. Until
// [Group.Join], calls run in this process.
func (g *Group) Middleware() router.Middleware { return g.member.Middleware() }

// Join makes this process a member, and the leader if there is none. ctx
// bounds only the joining: call [Group.Leave] to end the membership. A group
// is joined at most once.
func (g *Group) Join(ctx context.Context, r *router.Router, leader Leader) error {
	return g.member.Join(ctx, r, leader)
}

// Leave ends the membership. A leader first lets the mutations in flight
// finish; the queries that it was running for others are asked again of the
// next leader.
func (g *Group) Leave() { g.member.Leave() }
