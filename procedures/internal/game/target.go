package game

import (
	"context"
	"reflect"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Target is embedded in the input of every procedure that touches a game.
type Target struct {
	Server string `json:"server,omitempty" validate:"max=32" jsonschema_description:"The server's name. Not needed with one server."`
}

func (t Target) serverName() string { return t.Server }

type targeted interface{ serverName() string }

// IsForOneServer reports whether p takes a [Target].
func IsForOneServer(p *router.Procedure) bool {
	return p.InputType().Implements(reflect.TypeFor[targeted]())
}

// PerServer holds one T, such as a group of tools, for each server of a fleet.
type PerServer[T any] struct {
	fleet *Fleet
	of    map[*Server]T
}

// ForEach builds a T for each server.
func ForEach[T any](fleet *Fleet, build func(*Server) T) PerServer[T] {
	each := PerServer[T]{fleet, map[*Server]T{}}
	for _, s := range fleet.all {
		each.of[s] = build(s)
	}
	return each
}

// On turns a method of T into a procedure's handler, which calls it on the T
// of the server that the input names.
func On[T any, In targeted, Out any](each PerServer[T], method func(T, context.Context, In) (Out, error)) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (out Out, err error) {
		s, err := each.fleet.Pick(ctx, in.serverName())
		if err != nil {
			return out, err
		}
		out, err = method(each.of[s], gate.OnServer(ctx, s.Name), in)
		return out, Explain(err)
	}
}
