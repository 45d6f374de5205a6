package router

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"runtime/debug"
)

// A Call is one request on its way through the middleware.
type Call struct {
	Procedure *Procedure
	Caller    Caller
	// Raw is the input as the door received it; it may be empty or malformed.
	Raw json.RawMessage
	// Input is the handler's input struct. It is nil until Raw has been
	// decoded and found valid, and stays nil if the call is refused.
	Input any
}

// A Handler answers a call. The result of a query or mutation is the
// procedure's output, or a [json.RawMessage] that is passed on as it is. The
// result of a subscription is an iter.Seq2[Update[json.RawMessage], error].
type Handler func(context.Context, *Call) (any, error)

// Middleware wraps the guards, decoding, validation and the handler, so it
// sees refusals, and can answer a call without running it.
type Middleware func(Handler) Handler

// Call runs a query or mutation for the caller in ctx. An empty input stands
// for {}. Every error is an [*Error].
func (r *Router) Call(ctx context.Context, path string, input json.RawMessage) (json.RawMessage, error) {
	p, err := r.Lookup(path)
	if err != nil {
		return nil, err
	}
	if p.Kind() == KindSubscription {
		return nil, Errorf(MethodNotSupported, "%s is a subscription, and cannot be called", path)
	}
	result, err := r.dispatch(ctx, p, input)
	if err != nil {
		return nil, r.publish(ctx, p, err)
	}
	output, err := p.output.encode(result)
	if err != nil {
		return nil, r.publish(ctx, p, err)
	}
	return output, nil
}

func (r *Router) dispatch(ctx context.Context, p *Procedure, input json.RawMessage) (any, error) {
	caller, ok := CallerFrom(ctx)
	if !ok {
		return nil, Errorf(Unauthorized, "the call has no caller")
	}
	ctx = context.WithValue(ctx, procedureKey{}, p)
	return r.handler(ctx, &Call{Procedure: p, Caller: caller, Raw: input})
}

// run is the innermost Handler.
func run(ctx context.Context, call *Call) (any, error) {
	p := call.Procedure
	if err := p.Allows(call.Caller); err != nil {
		return nil, err
	}
	var err error
	if call.Input, err = p.Decode(call.Raw); err != nil {
		return nil, err
	}
	return p.def.invoke(ctx, call.Input)
}

// Decode returns the input struct that the handler would be given, or the error
// that a call with this input would get. It runs nothing.
func (p *Procedure) Decode(raw json.RawMessage) (any, error) {
	input := reflect.New(p.def.in).Elem()
	if err := p.input.decodeInput(raw, input); err != nil {
		return nil, err
	}
	return input.Interface(), nil
}

func recovering(next Handler) Handler {
	return func(ctx context.Context, call *Call) (_ any, err error) {
		defer recoverInto(&err)
		return next(ctx, call)
	}
}

// recoverInto turns a panic into an error. It must itself be the deferred call.
func recoverInto(err *error) {
	if v := recover(); v != nil {
		*err = panicError(v)
	}
}

func panicError(v any) error { return fmt.Errorf("panic: %v\n%s", v, debug.Stack()) }

// publish returns what the caller may see of err, and logs what it may not.
func (r *Router) publish(ctx context.Context, p *Procedure, err error) error {
	public := AsError(err)
	if public.Code == Internal && public.Cause != nil {
		r.log.ErrorContext(ctx, "procedure failed", "path", p.path, "cause", public.Cause)
	}
	return public
}
