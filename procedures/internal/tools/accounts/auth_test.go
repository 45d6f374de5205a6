package accounts_test

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestFirstRun(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	tab := app.NewBrowser()
	if status := apptest.Call[accounts.AuthStatus](tab.Now(), "auth.status", nil); !status.SetupNeeded || status.Account != nil {
		t.Errorf("at first: %+v", status)
	}
	tab.Now().Refuses("accounts.new_link", args{"name": "owner"}, router.Unauthorized, "sign in")

	link := apptest.Call[accounts.PasswordLink](app, "accounts.new_link", args{"name": "owner"})
	if !strings.HasPrefix(link.URL, "http://127.0.0.1:27180/setup#") {
		t.Errorf("the link is %s", link.URL)
	}
	if holder := apptest.Call[accounts.LinkHolder](tab.Now(), "auth.check_link", args{"token": apptest.LinkToken(link)}); holder.Name != "owner" {
		t.Errorf("the link is for %q", holder.Name)
	}
	// Neither mistake uses the link up.
	tab.Now().Refuses("auth.set_password", args{"token": apptest.LinkToken(link), "password": "too short"}, router.BadRequest, "at least 10 characters")
	app.Refuses("auth.set_password", args{"token": apptest.LinkToken(link), "password": apptest.AccountPassword}, router.PreconditionFailed, "browser")

	tab.MustSubmit("auth.set_password", args{"token": apptest.LinkToken(link), "password": apptest.AccountPassword})
	status := apptest.Call[accounts.AuthStatus](tab.Now(), "auth.status", nil)
	if status.SetupNeeded || status.Account == nil || !status.Account.Owner || status.Device != "browser-1" {
		t.Errorf("after set-up: %+v", status)
	}
	tab.Now().Refuses("auth.check_link", args{"token": apptest.LinkToken(link)}, router.Unauthorized, "setup-link")
}

func TestSigningOutEndsTheSessionOnTheServer(t *testing.T) {
	t.Parallel()
	tab := apptest.Offline(t).Invite("ops", "viewer")
	copied := *tab
	tab.MustSubmit("auth.sign_out", args{}).MustSubmit("auth.sign_out", args{})
	if tab.Cookie != "" {
		t.Error("the cookie was not cleared")
	}
	copied.Now().Refuses("keys.list", nil, router.Unauthorized, "sign in")
}

func TestAChangedPasswordSurvivesARestart(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	tab := app.Invite("ops", "viewer")
	apptest.Call[accounts.Acknowledged](tab.Now(), "auth.change_password", args{"current": apptest.AccountPassword, "password": "another password"})

	tab.App = app.Restart()
	other := tab.App.NewBrowser().MustSubmit("auth.sign_in", args{"name": "ops", "password": "another password"})
	if tab.Now().Caller.Name != "ops" || other.Now().Caller.Name != "ops" {
		t.Errorf("the old tab is %+v, and the new one %+v", tab.Now().Caller, other.Now().Caller)
	}
}
