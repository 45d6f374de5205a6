package router

import "context"

type offerKey struct{}

// WithOffer is for a door that gives its client only some procedures: those for
// which offers is true. The router does not enforce that, since the door does.
func WithOffer(ctx context.Context, offers func(*Procedure) bool) context.Context {
	return context.WithValue(ctx, offerKey{}, offers)
}

// IsOffered reports whether the door of the call in ctx gives p to its client.
// A handler that calls a procedure of the client's choosing must ask first.
func IsOffered(ctx context.Context, p *Procedure) bool {
	offers, _ := ctx.Value(offerKey{}).(func(*Procedure) bool)
	return offers == nil || offers(p)
}
