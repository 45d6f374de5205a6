package procedures

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestACallEndsAtItsTimeLimitWhateverTheDoorAllows(t *testing.T) {
	t.Parallel()
	hang := func(ctx context.Context, _ struct{}) (int, error) {
		<-ctx.Done()
		return 0, ctx.Err()
	}
	// As the link does: a deadline, if there is one, replaces its own timeout.
	askGame := func(ctx context.Context, in struct{}) (int, error) {
		if _, ok := ctx.Deadline(); !ok {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, 20*time.Second)
			defer cancel()
		}
		return hang(ctx, in)
	}
	r, err := router.New(router.Routes{
		"read": router.Query(hang), "write": router.Mutation(hang, slow), "wait": router.Query(hang, waits), "ask": router.Query(askGame, waits),
	}, &router.Options{Middleware: []router.Middleware{withinTimeLimit}})
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"read":  "1m0s the call was stopped at its time limit of 1m0s",
		"write": "3m0s outcome unknown: the call was stopped at its time limit of 3m0s; check whether it took effect before you repeat it",
		"wait":  "5m45s the call was stopped at its time limit of 5m45s",
		"ask":   "20s the call timed out",
	} {
		synctest.Test(t, func(t *testing.T) {
			stdio := router.WithCaller(t.Context(), router.Caller{})
			overHTTP, cancel := context.WithTimeout(stdio, 6*time.Minute)
			defer cancel()
			for _, ctx := range []context.Context{overHTTP, stdio} {
				start := time.Now()
				if _, err := r.Call(ctx, path, nil); fmt.Sprint(time.Since(start), " ", err) != want {
					t.Errorf("%s: after %v: %v; want %s", path, time.Since(start), err, want)
				}
			}
		})
	}
}
