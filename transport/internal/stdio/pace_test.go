package stdio_test

import (
	"bufio"
	"context"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/stdio"
)

// megabytes returns a router whose tool "big" gives 1 MiB, and counts its calls.
func megabytes(calls *atomic.Int32) *router.Router {
	big := func(context.Context, struct{}) (string, error) {
		calls.Add(1)
		return strings.Repeat("a", 1<<20), nil
	}
	return must(router.New(router.Routes{"big": router.Query(big, router.MCP("Is big."))}, nil))
}

func toolCalls(n int, tool string) (calls []string) {
	for id := range n {
		calls = append(calls, doortest.ToolCall(id+1, tool, "{}"))
	}
	return calls
}

func TestAClientThatStopsReadingStopsItsCalls(t *testing.T) {
	t.Parallel()
	for _, readsLater := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var calls atomic.Int32
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			replies, out := io.Pipe()
			defer replies.Close()
			in, served := strings.NewReader(handshake+strings.Join(toolCalls(24, "big"), "\n")), make(chan error)
			go func() { served <- stdio.Serve(ctx, megabytes(&calls), doortest.Member, nil, in, out) }()

			if time.Sleep(time.Hour); calls.Load() > 13 {
				t.Errorf("%d results are held", calls.Load())
			}
			if readsLater {
				lines := bufio.NewReader(replies)
				for range 1 + 24 {
					must(lines.ReadBytes('\n'))
				}
			} else {
				stop()
			}
			if err := <-served; err != nil {
				t.Error(err)
			}
		})
	}
}

func TestTheResultsOfABatchAreBounded(t *testing.T) {
	t.Parallel()
	got := converse(t, megabytes(new(atomic.Int32)), handshake+"["+strings.Join(toolCalls(20, "big"), ",")+"]")[1]
	if left := strings.Count(got, "the call ran, but its result is left out"); left != 5 {
		t.Errorf("%d of 20 results are left out, want 5", left)
	}
}

func TestWaitingCallsHoldUpNoOther(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := doortest.NewBoard("a")
		go func() {
			for range 50 {
				<-b.Held
			}
			close(b.Release)
		}()
		if got := converse(t, b.Router(), handshake+strings.Join(toolCalls(50, "hold_read"), "\n")); len(got) != 51 {
			t.Errorf("got %q", got)
		}
	})
}

func TestSmallCallsOverlap(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const frame = 15 * time.Millisecond
		r := must(router.New(router.Routes{"tick": router.Query(func(context.Context, struct{}) (bool, error) {
			time.Sleep(frame)
			return true, nil
		}, router.MCP("Waits for a frame."))}, nil))
		start := time.Now()
		converse(t, r, handshake+strings.Join(toolCalls(320, "tick"), "\n"))
		if frames := time.Since(start) / frame; frames > 13 {
			t.Errorf("320 calls took %d frames", frames)
		}
	})
}
