package accounts_test

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
)

func TestTheCatalogueHoldsWhatTheCallerMayCall(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	byPath := func(a *apptest.App) map[string]accounts.ProcedureInfo {
		found := map[string]accounts.ProcedureInfo{}
		for _, p := range apptest.Call[accounts.Catalogue](a, "procedures.list", nil).Procedures {
			found[p.Path] = p
		}
		return found
	}
	admins, viewers := byPath(app), byPath(app.As("viewer"))
	if len(admins) != len(app.Router().Procedures()) {
		t.Errorf("an admin is shown %d of %d procedures", len(admins), len(app.Router().Procedures()))
	}
	if _, shown := viewers["accounts.create"]; shown {
		t.Error("a viewer is shown accounts.create")
	}
	if p := viewers["activity.watch"]; p.Kind != "subscription" || p.Tool ||
		!strings.Contains(string(p.InputSchema), "lastEventId") || !strings.Contains(string(p.OutputSchema), "outcome") {
		t.Errorf("activity.watch is %+v", p)
	}
	if p := viewers["get_event_log"]; p.Kind != "query" || !p.Tool || p.Description == "" {
		t.Errorf("get_event_log is %+v", p)
	}
}
