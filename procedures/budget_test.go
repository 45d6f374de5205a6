package procedures_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestAnAccountsBudget(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	synctest.Test(t, func(t *testing.T) {
		handle := procedures.AccountBudget(2)(func(context.Context, *router.Call) (any, error) { return nil, nil })
		want := func(allowed bool, caller router.Caller, path string) {
			t.Helper()
			procedure, err := app.Router().Lookup(path)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := handle(t.Context(), &router.Call{Procedure: procedure, Caller: caller}); (err == nil) != allowed {
				t.Errorf("%s by %+v: %v", path, caller, err)
			}
		}
		want(true, app.Owner("agent-1"), "keys.list")
		want(true, app.Owner("agent-2"), "keys.list")
		want(false, app.Owner("agent-3"), "keys.list")
		want(true, app.Owner("browser-1"), "keys.list")
		want(true, app.Owner("browser-2"), "keys.list")
		want(false, app.Owner("browser-3"), "keys.list")
		for range 3 {
			want(true, app.Owner("stdio"), "keys.list")
			want(true, router.Caller{}, "auth.status")
			for _, path := range []string{"auth.sign_out", "keys.delete", "sessions.revoke"} {
				want(true, app.Owner("browser-1"), path)
			}
		}
		want(true, router.Caller{ID: "2", Device: "browser-2"}, "keys.list")
		time.Sleep(time.Minute)
		want(true, app.Owner("agent-2"), "keys.list")
	})
}

func TestGoingOverTheBudgetIsNamedAndAudited(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.Limits.CallsPerMinute = 1
	app := apptest.Start(t, config)
	guest := app.As("viewer")
	apptest.Eventually(t, "a call is refused", func() bool {
		_, err := guest.Try("keys.list", nil)
		return err != nil
	})
	if entry := app.LastAudited(); entry.Code != router.TooManyRequests || entry.Reason != "the account a viewer is over its 1 calls a minute (limits.callsPerMinute) for browsers; wait and try again" {
		t.Errorf("audited as %+v", entry)
	}
}
