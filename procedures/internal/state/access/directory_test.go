package access

import (
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	goodPassword = "correct horse battery"
	home         = "192.0.2.1"
)

var local = Owner("cli")

var shippedCost = currentCost

func TestMain(m *testing.M) {
	currentCost = cost{kibibytes: 8, passes: 1, threads: 1}
	goleak.VerifyTestMain(m)
}

// withDirectory runs test on a new directory, under a clock that moves only when it sleeps.
func withDirectory(t *testing.T, test func(*testing.T, *Directory)) {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		db := must(store.Open(t.Context(), dir))
		defer func() { _ = db.Close() }()
		test(t, must(NewDirectory(t.Context(), db)))
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

// wantCode takes "" for no error.
func wantCode(t *testing.T, what string, err error, want router.Code) {
	t.Helper()
	var got router.Code
	if err != nil {
		got = router.AsError(err).Code
	}
	if got != want {
		t.Errorf("%s: got %q (%v), want %q", what, got, err, want)
	}
}

// joinOps makes the account "ops" and signs it in with goodPassword.
func joinOps(t *testing.T, d *Directory, role Role) SignIn {
	t.Helper()
	link := must(d.NewLink(t.Context(), local, must(d.CreateAccount(t.Context(), "ops", role))))
	return must(d.UseLink(t.Context(), home, link.Token, goodPassword))
}
