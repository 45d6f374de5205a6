package gate

import (
	"context"
	"reflect"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A rehearsal runs a call as far as the gate, which notes what the call would
// do and holds it, dangerous or not. That is how a call on several servers, or
// one that runs later, is confirmed before any of it is done.
type rehearsal struct {
	mu      sync.Mutex
	reached bool
	risks   []Risk
}

type rehearsalKey struct{}

// Guards reports whether p is behind the gate. Only such a procedure can be rehearsed.
func Guards(p *router.Procedure) bool {
	return p.InputType().Implements(reflect.TypeFor[gatedInput]())
}

// Rehearse returns what the call that run makes would need confirmed. reached
// is false if it ended before it came to the gate.
func Rehearse(ctx context.Context, run func(context.Context)) (risks []Risk, reached bool) {
	r := &rehearsal{}
	run(router.WithProgress(context.WithValue(ctx, rehearsalKey{}, r), nil))
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.risks, r.reached
}

func noteIfRehearsing(ctx context.Context, risks []Risk) (rehearsing bool) {
	r, rehearsing := ctx.Value(rehearsalKey{}).(*rehearsal)
	if rehearsing {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.reached, r.risks = true, append(r.risks, risks...)
	}
	return rehearsing
}

// IsRehearsal reports whether the call in ctx is made by [Rehearse].
func IsRehearsal(ctx context.Context) bool { return ctx.Value(rehearsalKey{}) != nil }

// UnlessRehearsing leaves a middleware out of rehearsals, which are a part of
// another call and not calls of their own.
func UnlessRehearsing(wrap router.Middleware) router.Middleware {
	return func(next router.Handler) router.Handler {
		wrapped := wrap(next)
		return func(ctx context.Context, call *router.Call) (any, error) {
			if IsRehearsal(ctx) {
				return next(ctx, call)
			}
			return wrapped(ctx, call)
		}
	}
}
