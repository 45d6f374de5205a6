package router

import (
	"context"
	"time"
)

// A Caller is whoever a door found behind a request. The application gives the
// fields their meaning; an anonymous visitor has no ID or Role.
type Caller struct {
	ID, Name, Role string
	// Device tells apart the sessions and keys of one account.
	Device string
	// Address is the remote IP address, and is empty for a local door.
	Address string
	// Scopes narrows what the role allows.
	Scopes []string
}

// A Session is a sign-in that a door keeps for its client, in a cookie for instance.
type Session struct {
	Token   string
	Expires time.Time
}

type (
	callerKey    struct{}
	procedureKey struct{}
	sessionKey   struct{}
)

// WithCaller returns a context whose calls are made by caller. The router
// refuses a call whose context has none.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerFrom returns the caller set by [WithCaller].
func CallerFrom(ctx context.Context) (Caller, bool) {
	caller, ok := ctx.Value(callerKey{}).(Caller)
	return caller, ok
}

// ProcedureFrom returns the procedure that is running, or nil outside a call.
func ProcedureFrom(ctx context.Context) *Procedure {
	p, _ := ctx.Value(procedureKey{}).(*Procedure)
	return p
}

// WithSessionHook is for a door that can keep a session: hook receives what
// handlers give to [SetSession].
func WithSessionHook(ctx context.Context, hook func(Session)) context.Context {
	return context.WithValue(ctx, sessionKey{}, hook)
}

// KeepsSessions reports whether the call came through a door with a session hook.
func KeepsSessions(ctx context.Context) bool { return ctx.Value(sessionKey{}) != nil }

// SetSession signs the door's client in, or out if session is zero. It reports
// false where the door keeps no sessions.
func SetSession(ctx context.Context, session Session) bool {
	hook, ok := ctx.Value(sessionKey{}).(func(Session))
	if ok {
		hook(session)
	}
	return ok
}
