package access

import (
	"fmt"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func pendingLinks(t *testing.T, d *Directory) (listed string) {
	t.Helper()
	for _, link := range must(d.Links(t.Context())) {
		listed += fmt.Sprintf("[%s %s by %s]", link.Role, link.Account, link.MadeBy)
	}
	return listed
}

func TestALinkEndsWithItsMakersRole(t *testing.T) {
	for name, remove := range map[string]func(*testing.T, *Directory, Account){
		"deleted": func(t *testing.T, d *Directory, ops Account) {
			wantCode(t, "delete", d.DeleteAccount(t.Context(), ops), "")
		},
		"demoted": func(t *testing.T, d *Directory, ops Account) { must(d.SetRole(t.Context(), ops, Moderator)) },
	} {
		t.Run(name, func(t *testing.T) {
			withDirectory(t, func(t *testing.T, d *Directory) {
				ctx := t.Context()
				ops := joinOps(t, d, Admin)
				spare, guest, old := must(d.CreateAccount(ctx, "spare", Admin)), must(d.CreateAccount(ctx, "guest", Viewer)), must(d.CreateAccount(ctx, "old", Admin))
				theirs, owners, unknown := must(d.NewLink(ctx, ops.Caller, spare)), must(d.NewLink(ctx, local, guest)), must(d.NewLink(ctx, local, old))
				must(d.db.Write.ExecContext(ctx, `UPDATE accounts SET link_by = NULL WHERE name = 'old'`))
				must(d.SetRole(ctx, ops.Account, Admin))
				must(d.SetRole(ctx, guest, Moderator))
				if got := pendingLinks(t, d); got != "[admin spare by ops][moderator guest by owner][admin old by ]" {
					t.Errorf("while ops is an admin: %s", got)
				}

				remove(t, d, ops.Account)
				wantCode(t, "a call that began before", errOf(d.NewLink(ctx, ops.Caller, spare)), router.Forbidden)
				_, _ = d.SetRole(ctx, ops.Account, Admin) // brings no link back
				if got := pendingLinks(t, d); got != "[moderator guest by owner]" {
					t.Errorf("afterwards: %s", got)
				}
				wantCode(t, "their link", errOf(d.UseLink(ctx, home, theirs.Token, goodPassword)), router.Unauthorized)
				wantCode(t, "a link that may be theirs", errOf(d.UseLink(ctx, home, unknown.Token, goodPassword)), router.Unauthorized)
				wantCode(t, "the owner's link", errOf(d.UseLink(ctx, home, owners.Token, goodPassword)), "")
			})
		})
	}
}

func TestCancellingALink(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		ops, owner := joinOps(t, d, Admin), must(d.Account(ctx, ownerID))
		wantCode(t, "a used one", d.CancelLink(ctx, local, ops.Account), router.NotFound)
		link := must(d.NewLink(ctx, local, ops.Account))
		wantCode(t, "a pending one", d.CancelLink(ctx, local, ops.Account), "")
		wantCode(t, "using it", errOf(d.UseLink(ctx, home, link.Token, "a new password")), router.Unauthorized)
		wantCode(t, "the password", errOf(d.SignIn(ctx, home, "ops", goodPassword)), "")

		must(d.NewLink(ctx, local, owner))
		wantCode(t, "the owner's, by another admin", d.CancelLink(ctx, ops.Caller, owner), router.Forbidden)
		time.Sleep(linkLifetime)
		wantCode(t, "an expired one", d.CancelLink(ctx, local, owner), router.NotFound)
		if got := pendingLinks(t, d); got != "" {
			t.Errorf("still listed: %s", got)
		}
	})
}

func TestTwinLinksEndTogether(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		owner := must(d.AccountNamed(ctx, ownerName))
		for name, end := range map[string]func(first, twin Link){
			"the first is used": func(first, _ Link) { must(d.UseLink(ctx, home, first.Token, goodPassword)) },
			"the twin is used":  func(_, twin Link) { must(d.UseLink(ctx, home, twin.Token, goodPassword)) },
			"cancelled":         func(_, _ Link) { wantCode(t, "cancel", d.CancelLink(ctx, local, owner), "") },
			"replaced":          func(_, _ Link) { must(d.NewLink(ctx, local, owner)) },
		} {
			first := must(d.NewLink(ctx, local, owner))
			twin := must(d.TwinLink(ctx, local, owner))
			if twin.Expires.UnixMilli() != first.Expires.UnixMilli() {
				t.Errorf("the twin lasts until %v, and the first until %v", twin.Expires, first.Expires)
			}
			end(first, twin)
			must(d.LinkAccount(ctx, must(d.TwinLink(ctx, local, owner)).Token))
			wantCode(t, name, errOf(d.LinkAccount(ctx, first.Token)), router.Unauthorized)
			wantCode(t, name, errOf(d.LinkAccount(ctx, twin.Token)), router.Unauthorized)
		}
	})
}
