package router

import "context"

// An Answer is what came of a question to the person behind an agent.
type Answer string

// The answers. Only Approved is a yes.
const (
	Approved Answer = "approved"
	Declined Answer = "declined"
	// Pending means that the door will put the question once the handler has
	// returned, drop the handler's result, and run the same call again.
	Pending Answer = "pending"
	// Unreachable means that the door, or its client, cannot ask anyone.
	Unreachable Answer = "unreachable"
)

type askerKey struct{}

// Ask puts a yes-or-no question to the person behind an agent. It does not wait:
// at first it returns [Pending], and the handler must return having changed
// nothing. When the call runs again, Ask returns the answer, but only for the
// very same text. So put all that is to be approved in the question, and
// whatever has changed in the meantime is asked about anew.
func Ask(ctx context.Context, question string) Answer {
	if ask, _ := ctx.Value(askerKey{}).(func(string) Answer); ask != nil {
		return ask(question)
	}
	return Unreachable
}

// WithAsker is for a door that serves agents: ask answers what handlers give to [Ask].
func WithAsker(ctx context.Context, ask func(question string) Answer) context.Context {
	return context.WithValue(ctx, askerKey{}, ask)
}

// HasAsker reports whether the call came through a door that serves agents,
// even if this agent's client cannot ask.
func HasAsker(ctx context.Context) bool {
	ask, _ := ctx.Value(askerKey{}).(func(string) Answer)
	return ask != nil
}
