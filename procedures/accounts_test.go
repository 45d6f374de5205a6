package procedures

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestManagingAccounts(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	deputy := app.invite("deputy", "admin")
	ops := deputy.now().invite("ops", "admin")

	accounts := call[accountList](ops.now(), "accounts.list", nil).Accounts
	if len(accounts) != 3 || !accounts[0].Owner || accounts[0].HasPassword || accounts[2].Name != "ops" || !accounts[2].HasPassword {
		t.Errorf("the accounts are %+v", accounts)
	}
	call[args](deputy.now(), "accounts.set_role", args{"name": "ops", "role": "moderator"})
	ops.now().refuses("accounts.set_role", args{"name": "ops", "role": "admin"}, router.Forbidden, "admin role")
	call[acknowledged](deputy.now(), "accounts.delete", args{"name": "ops"})
	ops.now().refuses("keys.list", nil, router.Unauthorized, "sign in")

	app.refuses("accounts.delete", args{"name": "ops"}, router.NotFound, "no such account")
	app.refuses("accounts.create", args{"name": "Deputy", "role": "viewer"}, router.Conflict, "already")
	app.refuses("accounts.create", args{"name": "x", "role": "root"}, router.BadRequest, "viewer, moderator, admin")
}

func TestNoAdminCanDisplaceTheOwner(t *testing.T) {
	t.Parallel()
	deputy := offlineApp(t).invite("deputy", "admin").now()
	deputy.refuses("accounts.delete", args{"name": "Owner"}, router.Forbidden, "cannot be deleted")
	deputy.refuses("accounts.set_role", args{"name": "owner", "role": "viewer"}, router.Forbidden, "always an admin")
	deputy.refuses("accounts.new_link", args{"name": "owner"}, router.Forbidden, "setup-link")
}

func TestPanelURL(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ host, public, want string }{
		{"127.0.0.1", "", "http://127.0.0.1:8080"},
		{"0.0.0.0", "", "http://127.0.0.1:8080"},
		{"::1", "", "http://[::1]:8080"},
		{"127.0.0.1", "https://panel.example.com/", "https://panel.example.com"},
	} {
		var config Config
		config.HTTP.Host, config.HTTP.Port, config.HTTP.PublicURL = c.host, 8080, c.public
		if got := config.PanelURL(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
