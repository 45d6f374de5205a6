package access

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestRoleIncludes(t *testing.T) {
	included := map[[2]Role]bool{
		{Viewer, Viewer}: true, {Moderator, Viewer}: true, {Moderator, Moderator}: true,
		{Admin, Viewer}: true, {Admin, Moderator}: true, {Admin, Admin}: true,
	}
	roles := []Role{"", "root", Viewer, Moderator, Admin}
	for _, role := range roles {
		for _, other := range roles {
			if got := role.Includes(other); got != included[[2]Role{role, other}] {
				t.Errorf("%q includes %q: %v", role, other, got)
			}
		}
	}
}

func TestTheOwnerStays(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		owner := must(d.Account(t.Context(), local.ID))
		if owner.Name != local.Name || owner.Role != Admin || !owner.Owner || owner.HasPassword {
			t.Errorf("a new store's owner is %+v", owner)
		}
		wantCode(t, "demote", errOf(d.SetRole(t.Context(), owner, Viewer)), router.Forbidden)
		wantCode(t, "delete", d.DeleteAccount(t.Context(), owner), router.Forbidden)
		wantCode(t, "sign in with no password", errOf(d.SignIn(t.Context(), home, owner.Name, "")), router.Unauthorized)
	})
}

func TestAccountNames(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		for name, want := range map[string]router.Code{
			"a": "", "Zoë": "", "night shift-2": "", "ops@example.com": "",
			"OWNER":  router.Conflict,
			"owner ": router.BadRequest, "owner\u200b": router.BadRequest, "a\nb": router.BadRequest, "\x1b[2J": router.BadRequest,
		} {
			wantCode(t, name, errOf(d.CreateAccount(t.Context(), name, Viewer)), want)
		}
	})
}

func TestDeletingAnAccountEndsItsKeysAndSessions(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		first := joinOps(t, d, Admin)
		secret := newKey(t, d, first.Caller, KeyRequest{Name: "bot", Role: Admin})
		wantCode(t, "delete", d.DeleteAccount(ctx, first.Account), "")

		if second := joinOps(t, d, Viewer); second.Account.ID == first.Account.ID || second.Caller.Device == first.Caller.Device {
			t.Errorf("the new account reuses an id: %+v", second.Caller)
		}
		wantCode(t, "key", errOf(d.KeyCaller(ctx, secret)), router.Unauthorized)
		wantCode(t, "session", errOf(d.SessionCaller(ctx, first.Session.Token)), router.Unauthorized)
	})
}
