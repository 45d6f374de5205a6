package router

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
)

// Kind says whether a procedure reads, writes or streams.
type Kind string

// The kinds of procedure, spelled as tRPC spells them.
const (
	KindQuery        Kind = "query"
	KindMutation     Kind = "mutation"
	KindSubscription Kind = "subscription"
)

// Query makes a procedure that changes nothing. In must be a struct.
func Query[In, Out any](fn func(context.Context, In) (Out, error), opts ...Option) Route {
	return define[In, Out](KindQuery, fn, opts)
}

// Mutation makes a procedure that changes something. In must be a struct.
func Mutation[In, Out any](fn func(context.Context, In) (Out, error), opts ...Option) Route {
	return define[In, Out](KindMutation, fn, opts)
}

// An Option is a [Guard], or the result of [MCP], [Meta], [NonDestructive] or [Idempotent].
type Option interface {
	apply(*definition)
}

type option func(*definition)

func (o option) apply(d *definition) { o(d) }

// A Guard decides whether a caller may run a procedure. It sees no input, so
// it can be asked without making a call. An error that is not an [*Error]
// reaches the caller as a bare [Forbidden].
type Guard func(Caller) error

func (g Guard) apply(d *definition) { d.guards = append(d.guards, g) }

// MCP offers a query or mutation to agents, as a tool with this description.
func MCP(description string) Option {
	return option(func(d *definition) { d.tool, d.description = true, description })
}

// A definition is a procedure that has no path yet.
type definition struct {
	kind           Kind
	in, out        reflect.Type
	guards         []Guard
	tool           bool
	description    string
	meta           []any
	nonDestructive bool
	idempotent     bool
	invoke         func(ctx context.Context, input any) (any, error)
}

func define[In, Out, Result any](kind Kind, fn func(context.Context, In) (Result, error), opts []Option) *definition {
	d := &definition{
		kind: kind,
		in:   reflect.TypeFor[In](),
		out:  reflect.TypeFor[Out](),
		invoke: func(ctx context.Context, input any) (any, error) {
			return fn(ctx, input.(In))
		},
	}
	for _, opt := range opts {
		opt.apply(d)
	}
	return d
}

func (d *definition) mount(r *Router, path string) error {
	p, err := d.build(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	r.procedures = append(r.procedures, p)
	r.byPath[path] = p
	return nil
}

func (d *definition) build(path string) (*Procedure, error) {
	if d.tool && d.kind == KindSubscription {
		return nil, errors.New("a subscription cannot be an MCP tool")
	}
	input, err := describe(d.in, "", nil)
	if err == nil {
		err = input.checkInput()
	}
	if err != nil {
		return nil, fmt.Errorf("input: %w", err)
	}
	if d.in.Kind() != reflect.Struct || input.form != formStruct || input.nullable {
		return nil, fmt.Errorf("input: %s is not a plain struct", d.in)
	}
	output, err := describe(pointee(d.out), "", nil)
	if err != nil {
		return nil, fmt.Errorf("output: %w", err)
	}
	output = new(*output)
	output.pointer = d.out.Kind() == reflect.Pointer
	return &Procedure{
		def: d, path: path, input: input, output: output,
		// Most procedures are never asked for their schemas, so start-up does not pay for them.
		inputSchema:  sync.OnceValue(input.inputSchema),
		outputSchema: sync.OnceValue(output.outputSchema),
	}, nil
}

// A Procedure is one operation of a [Router].
type Procedure struct {
	def                       *definition
	path                      string
	input, output             *shape
	inputSchema, outputSchema func() json.RawMessage
}

// Path returns the procedure's place in the tree, such as "notes.add".
func (p *Procedure) Path() string { return p.path }

// Kind says whether the procedure is a query, a mutation or a subscription.
func (p *Procedure) Kind() Kind { return p.def.kind }

// IsTool reports whether the procedure was given [MCP].
func (p *Procedure) IsTool() bool { return p.def.tool }

// ToolName returns the name that agents call the procedure by: its path, with underscores for dots.
func (p *Procedure) ToolName() string { return strings.ReplaceAll(p.path, ".", "_") }

// Description returns the text given to [MCP], if any.
func (p *Procedure) Description() string { return p.def.description }

// InputType returns the struct type of the handler's input.
func (p *Procedure) InputType() reflect.Type { return p.def.in }

// InputSchema returns the JSON Schema of the inputs that the procedure accepts.
// The bytes are shared and must not be changed.
func (p *Procedure) InputSchema() json.RawMessage { return p.inputSchema() }

// OutputSchema returns the JSON Schema of the result, or of each update of a
// subscription. That of a pointer is an anyOf whose second choice is null. The
// bytes are shared and must not be changed.
func (p *Procedure) OutputSchema() json.RawMessage { return p.outputSchema() }

// Allows asks the procedure's guards about a caller, and returns the first refusal.
func (p *Procedure) Allows(caller Caller) error {
	for _, guard := range p.def.guards {
		err := guard(caller)
		if err == nil {
			continue
		}
		if _, coded := errors.AsType[*Error](err); coded {
			return err
		}
		return &Error{Code: Forbidden, Message: "you may not call " + p.path, Cause: err}
	}
	return nil
}
