package transport_test

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(leaderDirVariable); dir != "" {
		leadUntilKilled(dir)
	}
	goleak.VerifyTestMain(m)
}

var quiet = slog.New(slog.DiscardHandler)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// A board is a small application: notes that members post and everyone signed in can watch.
type board struct {
	name string
	// held hears of each call to a "hold" procedure, which then waits for release.
	held    chan struct{}
	release chan struct{}

	mu      sync.Mutex
	notes   []string
	changed chan struct{}
	secrets map[string]router.Caller
	running int // holds and streams
}

func newBoard(name string) *board {
	return &board{
		name: name, held: make(chan struct{}, 16), release: make(chan struct{}), changed: make(chan struct{}),
		secrets: map[string]router.Caller{
			"key-member":     {ID: "1", Role: "member", Device: "agent-1"},
			"key-reader":     {ID: "2", Role: "reader", Device: "agent-2"},
			"session-member": {ID: "1", Role: "member", Device: "browser-1"},
		},
	}
}

type (
	note struct {
		Text string `json:"text" validate:"required" jsonschema_description:"What the note says. */"`
		Tone string `json:"tone,omitempty" validate:"omitempty,oneof=calm loud"`
	}
	posted struct {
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

func (b *board) router(middleware ...router.Middleware) *router.Router {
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
			"list":  router.Query(b.list, reader, router.MCP("List the notes.")),
			"post":  router.Mutation(b.post, member, router.MCP("Post a note.")),
			"watch": router.Subscription(b.watch, reader),
		},
		"hold": router.Routes{
			"read":  router.Query(b.hold, router.MCP("Wait.")),
			"write": router.Mutation(b.hold, router.MCP("Wait.")),
		},
		"whoami": router.Query(func(ctx context.Context, _ struct{}) (string, error) {
			c, _ := router.CallerFrom(ctx)
			return strings.Join([]string{b.name, c.Device, c.Address}, "|"), nil
		}, router.MCP("Name the process and the caller.")),
		"sign-in": router.Mutation(func(ctx context.Context, in credentials) (bool, error) {
			return router.SetSession(ctx, router.Session{Token: in.Token}), nil
		}),
	}, &router.Options{Middleware: middleware, Logger: quiet}))
}

func (b *board) snapshot() ([]string, <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.notes, b.changed
}

func (b *board) list(context.Context, struct{}) (posted, error) {
	notes, _ := b.snapshot()
	return posted{notes}, nil
}

func (b *board) post(_ context.Context, in note) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.notes = append(b.notes, in.Text)
	close(b.changed)
	b.changed = make(chan struct{})
	return len(b.notes), nil
}

func (b *board) watch(ctx context.Context, in watchInput) (iter.Seq2[router.Update[note], error], error) {
	seen, _ := strconv.Atoi(in.LastEventID)
	return func(yield func(router.Update[note], error) bool) {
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
			if !yield(router.Update[note]{ID: strconv.Itoa(seen), Data: note{Text: notes[seen-1]}}, err) {
				return
			}
		}
	}, nil
}

func (b *board) hold(ctx context.Context, _ struct{}) (string, error) {
	defer b.track()()
	b.held <- struct{}{}
	select {
	case <-b.release:
		return b.name, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (b *board) track() (done func()) {
	add := func(n int) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.running += n
	}
	add(1)
	return func() { add(-1) }
}

func (b *board) idle() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.running == 0
}

func (b *board) KeyCaller(_ context.Context, key string) (router.Caller, error) {
	return b.holder("key-", key)
}

func (b *board) SessionCaller(_ context.Context, token string) (router.Caller, error) {
	return b.holder("session-", token)
}

func (b *board) holder(kind, secret string) (router.Caller, error) {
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

// grant changes who holds a secret; a zero caller revokes it.
func (b *board) grant(secret string, caller router.Caller) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.secrets[secret] = caller; caller.ID == "" {
		delete(b.secrets, secret)
	}
}
