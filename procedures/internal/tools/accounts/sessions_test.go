package accounts_test

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestRevokingSessions(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	laptop, guest := app.Invite("ops", "moderator"), app.Invite("guest", "viewer")
	phone := app.NewBrowser().MustSubmit("auth.sign_in", args{"name": "ops", "password": apptest.AccountPassword})

	own := apptest.Call[accounts.SessionList](laptop.Now(), "sessions.list", nil).Sessions
	if len(own) != 2 || own[0].Current || !own[1].Current || own[0].Address != "192.0.2.1" {
		t.Fatalf("the account lists %+v", own)
	}
	if all := apptest.Call[accounts.SessionList](app, "sessions.list", nil).Sessions; len(all) != 3 {
		t.Errorf("an admin lists %+v", all)
	}

	guest.Now().Refuses("sessions.revoke", args{"id": own[0].ID}, router.NotFound, "no such session")
	apptest.Call[accounts.Acknowledged](laptop.Now(), "sessions.revoke", args{"id": own[0].ID})
	phone.Now().Refuses("sessions.list", nil, router.Unauthorized, "sign in")
	apptest.Call[accounts.Acknowledged](app, "sessions.revoke", args{"id": own[1].ID})
	laptop.Now().Refuses("sessions.list", nil, router.Unauthorized, "sign in")
}
