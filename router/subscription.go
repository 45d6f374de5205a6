package router

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
)

// An Update is one item of a subscription.
type Update[T any] struct {
	// ID, if set, lets a client resume after this update: the last one that
	// it saw arrives in the input's "lastEventId" field.
	ID   string
	Data T
	// Bookmark marks an update with an ID and no Data. It lets a client resume
	// from where a stream began, even if it is cut before anything has happened.
	Bookmark bool
}

type rawUpdates = iter.Seq2[Update[json.RawMessage], error]

// Subscription makes a procedure that streams. In must be a struct.
//
// The sequence that fn returns must end when ctx does. It may never be
// iterated, so tie whatever fn itself acquires to ctx.
func Subscription[In, Out any](fn func(context.Context, In) (iter.Seq2[Update[Out], error], error), opts ...Option) Route {
	subscribe := func(ctx context.Context, in In) (rawUpdates, error) {
		updates, err := fn(ctx, in)
		if err != nil {
			return nil, err
		}
		return encodeUpdates(ProcedureFrom(ctx).output, updates), nil
	}
	return define[In, Out](KindSubscription, subscribe, opts)
}

func encodeUpdates[T any](output *shape, updates iter.Seq2[Update[T], error]) rawUpdates {
	return func(yield func(Update[json.RawMessage], error) bool) {
		for update, err := range updates {
			var data json.RawMessage
			if err == nil && !update.Bookmark {
				data, err = output.encode(update.Data)
			}
			if !yield(Update[json.RawMessage]{ID: update.ID, Data: data, Bookmark: update.Bookmark}, err) {
				return
			}
		}
	}
}

// Subscribe starts a subscription for the caller in ctx; cancel ctx to release
// it. The sequence ends after its first error. Every error is an [*Error].
func (r *Router) Subscribe(ctx context.Context, path string, input json.RawMessage) (iter.Seq2[Update[json.RawMessage], error], error) {
	p, err := r.Lookup(path)
	if err != nil {
		return nil, err
	}
	if p.Kind() != KindSubscription {
		return nil, Errorf(MethodNotSupported, "%s is a %s, not a subscription", path, p.Kind())
	}
	result, err := r.dispatch(ctx, p, input)
	if err != nil {
		return nil, r.publish(ctx, p, err)
	}
	updates, ok := result.(rawUpdates)
	if !ok {
		return nil, r.publish(ctx, p, fmt.Errorf("middleware answered a subscription with a %T", result))
	}
	return func(yield func(Update[json.RawMessage], error) bool) {
		if err := relay(updates, yield); err != nil {
			yield(Update[json.RawMessage]{}, r.publish(ctx, p, err))
		}
	}, nil
}

// relay yields updates until one fails or their producer panics, and returns that failure.
func relay(updates rawUpdates, yield func(Update[json.RawMessage], error) bool) (failure error) {
	producing := true
	defer func() {
		// A panic in the consumer's own loop body is not ours to catch.
		if !producing {
			return
		}
		if v := recover(); v != nil {
			failure = panicError(v)
		}
	}()
	for update, err := range updates {
		if err != nil {
			return err
		}
		producing = false
		if !yield(update, nil) {
			return nil
		}
		producing = true
	}
	return nil
}
