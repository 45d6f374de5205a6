package procedures

import (
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// withKey returns the app as the holder of key.
func (a *testApp) withKey(key string) *testApp {
	a.t.Helper()
	agent := *a
	var err error
	if agent.caller, err = a.KeyCaller(a.t.Context(), key); err != nil {
		a.t.Fatal(err)
	}
	return &agent
}

func TestAKeyIsShownOnce(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	created := call[createdKey](app, "keys.create", args{"name": "bot", "role": "moderator", "expiresInDays": 7})
	if lifetime := created.Info.ExpiresAt.Sub(created.Info.CreatedAt); lifetime != 7*24*time.Hour {
		t.Errorf("it lasts %v", lifetime)
	}
	if caller := app.withKey(created.Key).caller; caller.Name != "owner" || caller.Role != "moderator" || caller.Device != "agent-"+created.Info.ID {
		t.Errorf("it acts as %+v", caller)
	}
	listed := string(call[router.JSON](app, "keys.list", nil))
	if strings.Contains(listed, created.Key[:10]) || !strings.Contains(listed, created.Key[:9]) || !strings.Contains(listed, "lastUsedAt") {
		t.Errorf("it is listed as %s", listed)
	}

	call[acknowledged](app, "keys.delete", args{"name": "bot"})
	if _, err := app.KeyCaller(t.Context(), created.Key); err == nil || router.AsError(err).Code != router.Unauthorized {
		t.Errorf("once deleted: %v", err)
	}
}

func TestAKeyLimitedToSomeServers(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	config.Servers = map[string]ServerConfig{"eu": testServerConfig(t)}
	app := startApp(t, config)
	app.refuses("keys.create", args{"name": "a", "role": "viewer", "servers": []string{"mars"}}, router.BadRequest, "default, eu")
	app.refuses("keys.create", args{"name": "a", "role": "admin", "servers": []string{"eu"}}, router.BadRequest, "viewer's or moderator's")

	agent := app.withKey(call[createdKey](app, "keys.create", args{"name": "a", "role": "viewer", "servers": []string{"eu"}}).Key)
	call[args](agent, "get_event_log", args{"server": "eu"})
	agent.refuses("get_event_log", args{"server": "default"}, router.Forbidden, "limited to: eu")
	if entry := app.lastAudited(); entry.Server != "default" || entry.Outcome != "refused" || entry.KeyName != "a" {
		t.Errorf("audited as %+v", entry)
	}
}

func TestAStoreThatCannotBeWrittenIsNamed(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	tab := app.invite("ops", "admin")
	call[createdKey](app, "keys.create", args{"name": "bot", "role": "viewer"})
	link := call[passwordLink](app, "accounts.create", args{"name": "guest", "role": "viewer"})
	if _, err := app.store.Write.ExecContext(t.Context(), `PRAGMA query_only = 1`); err != nil {
		t.Fatal(err)
	}
	for path, input := range map[string]args{
		"keys.create":          {"name": "more", "role": "viewer"},
		"keys.delete":          {"name": "bot", "account": "owner"},
		"accounts.create":      {"name": "more", "role": "viewer"},
		"accounts.new_link":    {"name": "guest"},
		"accounts.set_role":    {"name": "guest", "role": "admin"},
		"accounts.delete":      {"name": "guest"},
		"sessions.revoke":      {"id": "1"},
		"auth.sign_in":         {"name": "ops", "password": accountPassword},
		"auth.set_password":    {"token": link.token(), "password": accountPassword},
		"auth.change_password": {"current": accountPassword, "password": accountPassword},
	} {
		if err := router.AsError(tab.submit(path, input)); err == nil || err.Code != router.ServiceUnavailable {
			t.Errorf("%s gives %v", path, err)
		}
	}
}
