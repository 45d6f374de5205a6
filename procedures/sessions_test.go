package procedures

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestRevokingSessions(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	laptop, guest := app.invite("ops", "moderator"), app.invite("guest", "viewer")
	phone := app.newBrowser().mustSubmit("auth.sign_in", args{"name": "ops", "password": accountPassword})

	own := call[sessionList](laptop.now(), "sessions.list", nil).Sessions
	if len(own) != 2 || own[0].Current || !own[1].Current || own[0].Address != "192.0.2.1" {
		t.Fatalf("the account lists %+v", own)
	}
	if all := call[sessionList](app, "sessions.list", nil).Sessions; len(all) != 3 {
		t.Errorf("an admin lists %+v", all)
	}

	guest.now().refuses("sessions.revoke", args{"id": own[0].ID}, router.NotFound, "no such session")
	call[acknowledged](laptop.now(), "sessions.revoke", args{"id": own[0].ID})
	phone.now().refuses("sessions.list", nil, router.Unauthorized, "sign in")
	call[acknowledged](app, "sessions.revoke", args{"id": own[1].ID})
	laptop.now().refuses("sessions.list", nil, router.Unauthorized, "sign in")
}
