package plugin

import (
	"context"
	"errors"
)

// A Carrier is the way a call travelled.
type Carrier string

// The carriers, named as tool results name them.
const (
	ViaSocket Carrier = "bridge"
	ViaRCON   Carrier = "rcon"
	ViaNone   Carrier = "none"
)

// A job is one request in the form that each carrier needs. Either function
// returns ErrUnreachable only if the server has run nothing.
type job[T any] struct {
	overSocket func(context.Context, *attempt) (T, error)
	overRCON   func(context.Context, *remote) (T, error)
	preferRCON bool
}

// carry runs a job on the best carrier, and on another only if it will never run on the first.
func carry[T any](ctx context.Context, l *Link, j job[T]) (result T, err error) {
	ctx, cancel := withDefaultTimeout(ctx)
	defer cancel()
	defer func() { l.noteHeard(err == nil) }()

	var rconErr error
	if l.remote != nil {
		if p := l.socket.connected(); p != nil && !j.preferRCON && p.answers(ctx) {
			if result, err = j.overSocket(ctx, &attempt{peer: p, fallback: l.remote}); !errors.Is(err, ErrUnreachable) {
				return result, err
			}
		}
		if result, rconErr = j.overRCON(ctx, l.remote); !errors.Is(rconErr, ErrUnreachable) {
			return result, rconErr
		}
	}

	p := l.socket.await(ctx)
	switch {
	case p != nil && p.recovers(ctx):
		return j.overSocket(ctx, &attempt{peer: p})
	case rconErr != nil:
		return result, rconErr
	case p != nil:
		return result, problemStalled().asError()
	default:
		return result, l.socket.absence().asError()
	}
}
