package procedures

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// target is embedded in the input of every procedure that touches a game.
type target struct {
	Server string `json:"server,omitempty" validate:"max=32" jsonschema_description:"A name from servers_list. Not needed with one server."`
}

func (t target) serverName() string { return t.Server }

type targeted interface{ serverName() string }

// on turns a handler for one game server into a procedure's.
func on[In targeted, Out any](servers *fleet, handle func(context.Context, *gameServer, In) (Out, error)) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (Out, error) {
		s, err := servers.pick(ctx, in.serverName())
		if err != nil {
			var none Out
			return none, err
		}
		out, err := handle(ctx, s, in)
		return out, codeLinkError(err)
	}
}

// codeLinkError lets callers read the link's errors, whose text is written for them.
func codeLinkError(err error) error {
	if _, coded := errors.AsType[*router.Error](err); coded {
		return err
	}
	switch {
	case errors.Is(err, plugin.ErrInvalid):
		return router.Errorf(router.BadRequest, "%w", err)
	case errors.Is(err, plugin.ErrUnreachable):
		return router.Errorf(router.ServiceUnavailable, "%w", err)
	case errors.Is(err, plugin.ErrOutcomeUnknown):
		return router.Errorf(router.Timeout, "%w", err)
	}
	return err
}

// A fleet is the game servers of a config, the default one first.
type fleet struct {
	all []*gameServer
}

// named returns a server of the config.
func (f *fleet) named(name string) *gameServer {
	return f.all[slices.IndexFunc(f.all, func(s *gameServer) bool { return s.name == name })]
}

// visible returns the servers that the caller may reach.
func (f *fleet) visible(ctx context.Context) []*gameServer {
	caller, _ := router.CallerFrom(ctx)
	if len(caller.Scopes) == 0 {
		return f.all
	}
	return slices.DeleteFunc(slices.Clone(f.all), func(s *gameServer) bool {
		return !slices.Contains(caller.Scopes, s.name)
	})
}

// pick finds the server that a call means. A mutation never guesses among several.
func (f *fleet) pick(ctx context.Context, name string) (*gameServer, error) {
	servers := f.visible(ctx)
	if name == "" && len(servers) == 1 {
		return servers[0], nil
	}
	if name == "" && router.ProcedureFrom(ctx).Kind() == router.KindMutation {
		return nil, router.Errorf(router.BadRequest, "server: is required when there are several: %s", namesOf(servers))
	}
	name = cmp.Or(name, defaultServer)
	for _, s := range servers {
		if s.name == name {
			return s, nil
		}
	}
	if caller, _ := router.CallerFrom(ctx); len(caller.Scopes) > 0 {
		return nil, router.Errorf(router.Forbidden, "server: this key is limited to: %s", strings.Join(caller.Scopes, ", "))
	}
	return nil, router.Errorf(router.NotFound, "server: there is none named %q; the servers are: %s", name, namesOf(servers))
}

func namesOf(servers []*gameServer) string {
	names := make([]string, len(servers))
	for i, s := range servers {
		names[i] = s.name
	}
	return strings.Join(names, ", ")
}
