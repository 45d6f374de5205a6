package procedures

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const accountPassword = "correct horse battery"

// A browser holds a cookie, as the tRPC door's clients do.
type browser struct {
	app    *testApp
	cookie string
}

// now returns the app as whoever the cookie stands for at this moment.
func (b *browser) now() *testApp {
	visitor := *b.app
	visitor.caller, _ = b.app.SessionCaller(b.app.t.Context(), b.cookie) // no one, if it has ended
	visitor.caller.Address = "192.0.2.1"
	return &visitor
}

// submit makes a call that may set the cookie.
func (b *browser) submit(path string, input args) error {
	raw, err := json.Marshal(input)
	if err != nil {
		return err
	}
	ctx := router.WithSessionHook(b.app.t.Context(), func(session router.Session) { b.cookie = session.Token })
	_, err = b.app.Router().Call(router.WithCaller(ctx, b.now().caller), path, raw)
	return err
}

func (b *browser) mustSubmit(path string, input args) *browser {
	b.app.t.Helper()
	if err := b.submit(path, input); err != nil {
		b.app.t.Fatalf("%s: %v", path, err)
	}
	return b
}

func (a *testApp) newBrowser() *browser { return &browser{app: a} }

// invite makes an account and returns the browser in which it set its password.
func (a *testApp) invite(name, role string) *browser {
	a.t.Helper()
	link := call[passwordLink](a, "accounts.create", args{"name": name, "role": role})
	return a.newBrowser().mustSubmit("auth.set_password", args{"token": link.token(), "password": accountPassword})
}

func (l passwordLink) token() string {
	_, token, _ := strings.Cut(l.URL, "#")
	return token
}

func TestFirstRun(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	tab := app.newBrowser()
	if status := call[authStatus](tab.now(), "auth.status", nil); !status.SetupNeeded || status.Account != nil {
		t.Errorf("at first: %+v", status)
	}
	tab.now().refuses("accounts.new_link", args{"name": "owner"}, router.Unauthorized, "sign in")

	link := call[passwordLink](app, "accounts.new_link", args{"name": "owner"})
	if !strings.HasPrefix(link.URL, "http://127.0.0.1:27180/setup#") {
		t.Errorf("the link is %s", link.URL)
	}
	if holder := call[linkHolder](tab.now(), "auth.check_link", args{"token": link.token()}); holder.Name != "owner" {
		t.Errorf("the link is for %q", holder.Name)
	}
	// Neither mistake uses the link up.
	tab.now().refuses("auth.set_password", args{"token": link.token(), "password": "too short"}, router.BadRequest, "at least 10 characters")
	app.refuses("auth.set_password", args{"token": link.token(), "password": accountPassword}, router.PreconditionFailed, "browser")

	tab.mustSubmit("auth.set_password", args{"token": link.token(), "password": accountPassword})
	status := call[authStatus](tab.now(), "auth.status", nil)
	if status.SetupNeeded || status.Account == nil || !status.Account.Owner || status.Device != "browser-1" {
		t.Errorf("after set-up: %+v", status)
	}
	tab.now().refuses("auth.check_link", args{"token": link.token()}, router.Unauthorized, "setup-link")
}

func TestSigningOutEndsTheSessionOnTheServer(t *testing.T) {
	t.Parallel()
	tab := offlineApp(t).invite("ops", "viewer")
	copied := *tab
	tab.mustSubmit("auth.sign_out", args{}).mustSubmit("auth.sign_out", args{})
	if tab.cookie != "" {
		t.Error("the cookie was not cleared")
	}
	copied.now().refuses("keys.list", nil, router.Unauthorized, "sign in")
}

func TestAChangedPasswordSurvivesARestart(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	tab := app.invite("ops", "viewer")
	call[acknowledged](tab.now(), "auth.change_password", args{"current": accountPassword, "password": "another password"})

	tab.app = app.restart()
	other := tab.app.newBrowser().mustSubmit("auth.sign_in", args{"name": "ops", "password": "another password"})
	if tab.now().caller.Name != "ops" || other.now().caller.Name != "ops" {
		t.Errorf("the old tab is %+v, and the new one %+v", tab.now().caller, other.now().caller)
	}
}
