package doortest

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Board is a small application: notes that members post and everyone signed in can watch.
type Board struct {
	name string
	// Held hears of each call to a "hold" procedure, which then waits for Release.
	Held    chan struct{}
	Release chan struct{}

	mu      sync.Mutex
	Notes   []string
	changed chan struct{}
	secrets map[string]router.Caller
	running int // holds and streams
}

// NewBoard returns an empty board, which gives its name in some results.
func NewBoard(name string) *Board {
	return &Board{
		name: name, Held: make(chan struct{}, 16), Release: make(chan struct{}), changed: make(chan struct{}),
		secrets: map[string]router.Caller{
			"key-member":     {ID: "1", Role: "member", Device: "agent-1"},
			"key-reader":     {ID: "2", Role: "reader", Device: "agent-2"},
			"session-member": {ID: "1", Role: "member", Device: "browser-1"},
		},
	}
}

type (
	// A Note is what a member posts.
	Note struct {
		Text string `json:"text" validate:"required" jsonschema_description:"What the note says. */"`
		Tone string `json:"tone,omitempty" validate:"omitempty,oneof=calm loud"`
	}
	// Posted is the whole board.
	Posted struct {
		Notes []string `json:"notes"`
	}
	watchInput struct {
		LastEventID string `json:"lastEventId"`
		Until       int    `json:"until"`
	}
	credentials struct {
		Token string `json:"token"`
	}
)

// Router returns the board's procedures behind middleware.
func (b *Board) Router(middleware ...router.Middleware) *router.Router {
	role := func(roles ...string) router.Guard {
		return func(c router.Caller) error {
			switch {
			case c.ID == "":
				return router.Errorf(router.Unauthorized, "sign in")
			case !slices.Contains(roles, c.Role):
				return router.Errorf(router.Forbidden, "members only")
			}
			return nil
		}
	}
	member, reader := role("member"), role("member", "reader")
	return must(router.New(router.Routes{
		"notes": router.Routes{
			"list":  router.Query(b.List, reader, router.MCP("List the notes.")),
			"post":  router.Mutation(b.Post, member, router.MCP("Post a note.")),
			"watch": router.Subscription(b.watch, reader),
		},
		"hold": router.Routes{
			"read":  router.Query(b.hold, router.Public(), router.MCP("Wait.")),
			"write": router.Mutation(b.hold, router.Public(), router.MCP("Wait.")),
		},
		"whoami": router.Query(func(ctx context.Context, _ struct{}) (string, error) {
			c, _ := router.CallerFrom(ctx)
			return strings.Join([]string{b.name, c.Device, c.Address}, "|"), nil
		}, router.Public(), router.MCP("Name the process and the caller.")),
		"sign-in": router.Mutation(func(ctx context.Context, in credentials) (bool, error) {
			return router.SetSession(ctx, router.Session{Token: in.Token}), nil
		}, router.Public()),
	}, &router.Options{Middleware: middleware, Logger: Quiet}))
}

func (b *Board) snapshot() ([]string, <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Notes, b.changed
}

// List returns the notes.
func (b *Board) List(context.Context, struct{}) (Posted, error) {
	notes, _ := b.snapshot()
	return Posted{notes}, nil
}

// Post adds a note, and returns how many there are.
func (b *Board) Post(_ context.Context, in Note) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.Notes = append(b.Notes, in.Text)
	close(b.changed)
	b.changed = make(chan struct{})
	return len(b.Notes), nil
}

func (b *Board) watch(ctx context.Context, in watchInput) (iter.Seq2[router.Update[Note], error], error) {
	seen, _ := strconv.Atoi(in.LastEventID)
	return func(yield func(router.Update[Note], error) bool) {
		defer b.track()()
		for in.Until == 0 || seen < in.Until {
			notes, changed := b.snapshot()
			if seen >= len(notes) {
				select {
				case <-changed:
					continue
				case <-ctx.Done():
					return
				}
			}
			var err error
			if notes[seen] == "poison" {
				err = router.Errorf(router.Conflict, "a bad note")
			}
			seen++
			if !yield(router.Update[Note]{ID: strconv.Itoa(seen), Data: Note{Text: notes[seen-1]}}, err) {
				return
			}
		}
	}, nil
}

func (b *Board) hold(ctx context.Context, _ struct{}) (string, error) {
	defer b.track()()
	b.Held <- struct{}{}
	select {
	case <-b.Release:
		return b.name, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (b *Board) track() (done func()) {
	add := func(n int) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.running += n
	}
	add(1)
	return func() { add(-1) }
}

// Idle reports whether no hold or stream is running.
func (b *Board) Idle() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.running == 0
}

// KeyCaller knows key-member and key-reader.
func (b *Board) KeyCaller(_ context.Context, key string) (router.Caller, error) {
	return b.holder("key-", key)
}

// SessionCaller knows session-member.
func (b *Board) SessionCaller(_ context.Context, token string) (router.Caller, error) {
	return b.holder("session-", token)
}

func (b *Board) holder(kind, secret string) (router.Caller, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if secret == kind+"broken" {
		return router.Caller{}, errors.New("the store is unreadable")
	}
	caller, ok := b.secrets[secret]
	if !ok || !strings.HasPrefix(secret, kind) {
		return router.Caller{}, router.Errorf(router.Unauthorized, "unknown secret")
	}
	return caller, nil
}

// Grant changes who holds a secret; a zero caller revokes it.
func (b *Board) Grant(secret string, caller router.Caller) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.secrets[secret] = caller; caller.ID == "" {
		delete(b.secrets, secret)
	}
}
