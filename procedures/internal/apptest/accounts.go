package apptest

import (
	"encoding/json"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (a *App) LastAudited() audit.Entry {
	a.T.Helper()
	entries := Call[accounts.ActivityPage](a, "activity.list", Args{"limit": 1}).Entries
	if len(entries) == 0 {
		a.T.Fatal("the audit log is empty")
	}
	return entries[0]
}

const AccountPassword = "correct horse battery"

// A Browser holds a cookie, as the tRPC door's clients do.
type Browser struct {
	App    *App
	Cookie string
}

// Now returns the app as whoever the cookie stands for at this moment.
func (b *Browser) Now() *App {
	visitor := *b.App
	visitor.Caller, _ = b.App.SessionCaller(b.App.T.Context(), b.Cookie) // no one, if it has ended
	visitor.Caller.Address = "192.0.2.1"
	return &visitor
}

// Submit makes a call that may set the cookie.
func (b *Browser) Submit(path string, input Args) error {
	raw, err := json.Marshal(input)
	if err != nil {
		return err
	}
	ctx := router.WithSessionHook(b.App.T.Context(), func(session router.Session) { b.Cookie = session.Token })
	_, err = b.App.Router().Call(router.WithCaller(ctx, b.Now().Caller), path, raw)
	return err
}

func (b *Browser) MustSubmit(path string, input Args) *Browser {
	b.App.T.Helper()
	if err := b.Submit(path, input); err != nil {
		b.App.T.Fatalf("%s: %v", path, err)
	}
	return b
}

func (a *App) NewBrowser() *Browser { return &Browser{App: a} }

// Invite makes an account and returns the browser in which it set its password.
func (a *App) Invite(name, role string) *Browser {
	a.T.Helper()
	link := Call[accounts.PasswordLink](a, "accounts.create", Args{"name": name, "role": role})
	return a.NewBrowser().MustSubmit("auth.set_password", Args{"token": LinkToken(link), "password": AccountPassword})
}

func LinkToken(l accounts.PasswordLink) string {
	_, Token, _ := strings.Cut(l.URL, "#")
	return Token
}
