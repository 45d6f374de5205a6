package access

import (
	"fmt"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestNamesThatReadAlikeAreOneName(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		for first, others := range map[string][]string{
			"Émile":  {"émile", "E\u0301mile", "ÉMILE"},
			"a b":    {"a  b", "A   B"},
			"Straße": {"STRASSE"},
			"Οδός":   {"ΟΔΌΣ", "οδόσ"},
			"ops":    {"ｏｐｓ", "ops\ufe0f", "o\u034fps", "ops\u3164"},
		} {
			account := must(d.CreateAccount(ctx, first, Viewer))
			newKey(t, d, local, KeyRequest{Name: first, Role: Viewer})
			for _, other := range others {
				wantCode(t, "the account "+other, errOf(d.CreateAccount(ctx, other, Viewer)), router.Conflict)
				_, _, err := d.CreateKey(ctx, local, KeyRequest{Name: other, Role: Viewer})
				wantCode(t, "the key "+other, err, router.Conflict)
				if found, err := d.AccountNamed(ctx, other); found.ID != account.ID {
					t.Errorf("%q finds %+v, %v", other, found, err)
				}
			}
			wantCode(t, "deleting the key "+others[0], d.DeleteKey(ctx, local, "Owner", others[0]), "")
		}
		for _, distinct := range []string{"Emile", "ab", "a-b"} {
			wantCode(t, distinct, errOf(d.CreateAccount(ctx, distinct, Viewer)), "")
		}
	})
}

func TestStoredAccountsWhoseNamesCollideStillSignIn(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		names := []string{"Émile", "émile", "a b", "a  b"}
		for _, name := range names {
			must(d.db.Write.ExecContext(ctx, `INSERT INTO accounts (name, role, created_at, password_hash) VALUES (?, 'viewer', 0, ?)`,
				name, must(d.hasher.hash(ctx, goodPassword))))
		}
		for typed, want := range map[string]string{"Émile": "Émile", "éMILE": "émile", "a b": "a b", "A  B": "a  b"} {
			if got := must(d.SignIn(ctx, home, typed, goodPassword)).Account.Name; got != want {
				t.Errorf("%q signs in as %q, want %q", typed, got, want)
			}
		}
		wantCode(t, "a spelling that fits both", errOf(d.SignIn(ctx, home, "a   b", goodPassword)), router.Unauthorized)
		wantCode(t, "a third", errOf(d.CreateAccount(ctx, "a   b", Viewer)), router.Conflict)
	})
}

func TestEverySpellingSpendsTheSameAttempts(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		joinOps(t, d, Viewer)
		for i := range maxWrongPerName {
			_, _ = d.SignIn(t.Context(), fmt.Sprintf("198.51.100.%d", i), "ｏｐｓ", "wrong")
		}
		wantCode(t, "one more", errOf(d.SignIn(t.Context(), home, "ops", "wrong")), router.TooManyRequests)
	})
}
