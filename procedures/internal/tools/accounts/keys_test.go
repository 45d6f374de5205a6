package accounts_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// withKey returns the app as the holder of key.
func withKey(a *apptest.App, key string) *apptest.App {
	a.T.Helper()
	agent := *a
	var err error
	if agent.Caller, err = a.KeyCaller(a.T.Context(), key); err != nil {
		a.T.Fatal(err)
	}
	return &agent
}

func TestAKeyIsShownOnce(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	app.Refuses("keys.create", args{"name": "bot", "role": "moderator", "expiresInDays": 0}, router.BadRequest, "expiresInDays: must be at least 1")
	created := apptest.Call[accounts.CreatedKey](app, "keys.create", args{"name": "bot", "role": "moderator", "expiresInDays": 7})
	if lifetime := created.Info.ExpiresAt.Sub(created.Info.CreatedAt); lifetime != 7*24*time.Hour {
		t.Errorf("it lasts %v", lifetime)
	}
	if caller := withKey(app, created.Key).Caller; caller.Name != "owner" || caller.Role != "moderator" || caller.Device != "agent-"+created.Info.ID {
		t.Errorf("it acts as %+v", caller)
	}
	listed := string(apptest.Call[router.JSON](app, "keys.list", nil))
	if strings.Contains(listed, created.Key[:10]) || !strings.Contains(listed, created.Key[:9]) || !strings.Contains(listed, "lastUsedAt") {
		t.Errorf("it is listed as %s", listed)
	}

	apptest.Call[accounts.Acknowledged](app, "keys.delete", args{"name": "bot"})
	if _, err := app.KeyCaller(t.Context(), created.Key); err == nil || router.AsError(err).Code != router.Unauthorized {
		t.Errorf("once deleted: %v", err)
	}
}

func TestAKeyLimitedToSomeServers(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.Servers = map[string]procedures.ServerConfig{"eu": apptest.ServerConfig(t)}
	app := apptest.Start(t, config)
	app.Refuses("keys.create", args{"name": "a", "role": "viewer", "servers": []string{"mars"}}, router.BadRequest, "default, eu")
	app.Refuses("keys.create", args{"name": "a", "role": "admin", "servers": []string{"eu"}}, router.BadRequest, "viewer's or moderator's")

	agent := withKey(app, apptest.Call[accounts.CreatedKey](app, "keys.create", args{"name": "a", "role": "viewer", "servers": []string{"eu"}}).Key)
	apptest.Call[args](agent, "get_event_log", args{"server": "eu"})
	agent.Refuses("get_event_log", args{"server": "default"}, router.Forbidden, "limited to: eu")
	if entry := app.LastAudited(); entry.Server != "default" || entry.Outcome != "refused" || entry.KeyName != "a" {
		t.Errorf("audited as %+v", entry)
	}
}
