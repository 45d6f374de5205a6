package procedures_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// leastRole returns the lowest role that p's guards let in, or "public".
func leastRole(p *router.Procedure) string {
	if p.Allows(router.Caller{}) == nil || p.Allows(router.Caller{ID: "2", Role: "unknown"}) == nil {
		return "public"
	}
	for _, role := range []string{"viewer", "moderator", "admin"} {
		if p.Allows(router.Caller{ID: "2", Role: role}) == nil {
			return role
		}
	}
	return "no one"
}

func pathsWhere(r *router.Router, keep func(*router.Procedure) bool) (paths []string) {
	for _, p := range r.Procedures() {
		if keep(p) {
			paths = append(paths, p.Path())
		}
	}
	return paths
}

func withoutRole(r *router.Router) []string {
	return pathsWhere(r, func(p *router.Procedure) bool { return leastRole(p) == "public" || leastRole(p) == "no one" })
}

func managesAccess(p *router.Procedure) bool {
	group, _, _ := strings.Cut(p.Path(), ".")
	return slices.Contains([]string{"auth", "sessions", "keys", "accounts", "activity"}, group)
}

func TestEveryProcedureHasARole(t *testing.T) {
	t.Parallel()
	waysIn := []string{"auth.check_link", "auth.set_password", "auth.sign_in", "auth.sign_out", "auth.status"}
	if diff := cmp.Diff(waysIn, withoutRole(apptest.Offline(t).Router())); diff != "" {
		t.Errorf("the procedures that need no role (-want +got):\n%s", diff)
	}
}

func TestAProcedureWithoutARoleIsFound(t *testing.T) {
	t.Parallel()
	nothing := func(context.Context, struct{}) (string, error) { return "", nil }
	r, err := router.New(router.Routes{"forgotten": router.Query(nothing), "guarded": router.Query(nothing, procedures.Viewer)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := withoutRole(r); !slices.Equal(got, []string{"forgotten"}) {
		t.Errorf("found %v", got)
	}
}

func TestWhatNeedsLessThanAnAdmin(t *testing.T) {
	t.Parallel()
	tools := map[string]string{
		"bridge_status": "viewer", "get_live_state": "viewer", "list_plugins": "viewer", "servers_list": "viewer", "list_maps": "viewer",
		"get_recent_events": "viewer", "get_event_log": "viewer", "wait_for_event": "viewer", "get_errors": "viewer",
		"get_rest": "viewer", "get_incidents": "viewer", "moderate": "moderator", "find_player": "moderator", "list_bans": "moderator",
		"on_servers": "viewer", "schedule.set": "moderator", "schedule.list": "moderator",
	}
	for _, p := range apptest.Offline(t).Router().Procedures() {
		want, listed := tools[p.Path()]
		if !listed {
			want = "admin"
		}
		if (p.IsTool() || p.Kind() == router.KindMutation) && !managesAccess(p) && leastRole(p) != want {
			t.Errorf("%s is open to the role %s, want %s", p.Path(), leastRole(p), want)
		}
	}
}

func TestNoToolManagesAccess(t *testing.T) {
	t.Parallel()
	r := apptest.Offline(t).Router()
	if !slices.Contains(pathsWhere(r, managesAccess), "keys.create") {
		t.Fatal("the procedures that manage access have moved")
	}
	if tools := pathsWhere(r, func(p *router.Procedure) bool { return managesAccess(p) && p.IsTool() }); tools != nil {
		t.Errorf("these have MCP meta: %v", tools)
	}
}
