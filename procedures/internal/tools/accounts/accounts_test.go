package accounts_test

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type args = apptest.Args

func TestManagingAccounts(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	deputy := app.Invite("deputy", "admin")
	ops := deputy.Now().Invite("ops", "admin")

	all := apptest.Call[accounts.AccountList](ops.Now(), "accounts.list", nil).Accounts
	if len(all) != 3 || !all[0].Owner || all[0].HasPassword || all[2].Name != "ops" || !all[2].HasPassword {
		t.Errorf("the accounts are %+v", all)
	}
	apptest.Call[args](deputy.Now(), "accounts.set_role", args{"name": "ops", "role": "moderator"})
	ops.Now().Refuses("accounts.set_role", args{"name": "ops", "role": "admin"}, router.Forbidden, "admin role")
	apptest.Call[accounts.Acknowledged](deputy.Now(), "accounts.delete", args{"name": "ops"})
	ops.Now().Refuses("keys.list", nil, router.Unauthorized, "sign in")

	app.Refuses("accounts.delete", args{"name": "ops"}, router.NotFound, "no such account")
	app.Refuses("accounts.create", args{"name": "Deputy", "role": "viewer"}, router.Conflict, "already")
	app.Refuses("accounts.create", args{"name": "x", "role": "root"}, router.BadRequest, "viewer, moderator, admin")
}

func TestNoAdminCanDisplaceTheOwner(t *testing.T) {
	t.Parallel()
	deputy := apptest.Offline(t).Invite("deputy", "admin").Now()
	deputy.Refuses("accounts.delete", args{"name": "Owner"}, router.Forbidden, "cannot be deleted")
	deputy.Refuses("accounts.set_role", args{"name": "owner", "role": "viewer"}, router.Forbidden, "always an admin")
	deputy.Refuses("accounts.new_link", args{"name": "owner"}, router.Forbidden, "setup-link")
}

func TestALinkDoesNotOutliveItsAdmin(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	deputy := app.Invite("deputy", "admin")
	app.Invite("ops", "admin")
	link := apptest.Call[accounts.PasswordLink](deputy.Now(), "accounts.new_link", args{"name": "ops"})
	apptest.Call[accounts.PasswordLink](app, "accounts.create", args{"name": "guest", "role": "viewer"})
	if got := apptest.Call[accounts.LinkList](app, "accounts.links", nil).Links; len(got) != 2 || got[0].Account != "ops" || got[0].MadeBy != "deputy" {
		t.Errorf("the pending links are %+v", got)
	}

	apptest.Call[args](app, "accounts.delete", args{"name": "deputy"})
	err := app.NewBrowser().Submit("auth.set_password", args{"token": apptest.LinkToken(link), "password": "taken over at last"})
	if err == nil || router.AsError(err).Code != router.Unauthorized {
		t.Errorf("using the link: %v", err)
	}
	apptest.Call[args](app, "accounts.cancel_link", args{"name": "guest"})
	app.Refuses("accounts.cancel_link", args{"name": "guest"}, router.NotFound, "no pending link")
	if got := apptest.Call[accounts.LinkList](app, "accounts.links", nil).Links; len(got) != 0 {
		t.Errorf("still pending: %+v", got)
	}
}
