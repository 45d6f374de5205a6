package access

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestSignIn(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		joinOps(t, d, Moderator)
		wrongName, wrongPassword := errOf(d.SignIn(ctx, home, "nobody", goodPassword)), errOf(d.SignIn(ctx, home, "ops", "wrong"))
		if !errors.Is(wrongName, errWrongSignIn) || !errors.Is(wrongPassword, errWrongSignIn) {
			t.Errorf("a wrong name gives %v, and a wrong password %v", wrongName, wrongPassword)
		}
		token := must(d.SignIn(ctx, home, "OPS", goodPassword)).Session.Token
		time.Sleep(sessionLifetime - time.Second)
		if caller := must(d.SessionCaller(ctx, token)); caller.Name != "ops" || caller.Role != "moderator" || caller.Device != "browser-2" {
			t.Errorf("the session is %+v", caller)
		}
		time.Sleep(time.Second)
		wantCode(t, "an expired session", errOf(d.SessionCaller(ctx, token)), router.Unauthorized)
	})
}

func TestGuessesAreLimited(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		joinOps(t, d, Viewer)
		try := func(address, password string) error { return errOf(d.SignIn(t.Context(), address, "ops", password)) }
		for range 2 * maxWrongPerName {
			wantCode(t, "right passwords cost nothing", try(home, goodPassword), "")
		}

		var guessing sync.WaitGroup
		var answered atomic.Int32
		for i := range 2 * maxWrongPerName {
			guessing.Go(func() {
				if errors.Is(try(fmt.Sprintf("2001:db8::%x", i), "wrong"), errWrongSignIn) {
					answered.Add(1)
				}
			})
		}
		guessing.Wait()
		if answered.Load() != maxWrongPerAddress {
			t.Errorf("one network had %d guesses answered, want %d", answered.Load(), maxWrongPerAddress)
		}
		wantCode(t, "the right password from there", try("2001:db8::ffff", goodPassword), router.TooManyRequests)
		wantCode(t, "the holder, from elsewhere", try(home, goodPassword), "")

		for i := range maxWrongPerName - maxWrongPerAddress {
			wantCode(t, "a guess from a new address", try(fmt.Sprintf("198.51.100.%d", i), "wrong"), router.Unauthorized)
		}
		wantCode(t, "a guess too many for the name", try("203.0.113.1", "wrong"), router.TooManyRequests)
		link := must(d.NewLink(t.Context(), local, must(d.AccountNamed(t.Context(), "ops"))))
		wantCode(t, "a link, meanwhile", errOf(d.UseLink(t.Context(), "2001:db8::1", link.Token, goodPassword)), "")
		time.Sleep(time.Minute)
		wantCode(t, "a minute later", try("2001:db8::1", goodPassword), "")
	})
}

func TestALinkWorksOnceAndExpires(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		ops := joinOps(t, d, Viewer)
		issue := func() string { return must(d.NewLink(ctx, local, ops.Account)).Token }
		use := func(token string) error { return errOf(d.UseLink(ctx, home, token, "a new password")) }

		replaced, expired := issue(), issue()
		wantCode(t, "replaced", use(replaced), router.Unauthorized)
		time.Sleep(linkLifetime)
		wantCode(t, "expired", use(expired), router.Unauthorized)
		wantCode(t, "the old password, so far", errOf(d.SignIn(ctx, home, "ops", goodPassword)), "")

		token := issue()
		var racing sync.WaitGroup
		var used atomic.Int32
		for range 4 {
			racing.Go(func() {
				if use(token) == nil {
					used.Add(1)
				}
			})
		}
		racing.Wait()
		if used.Load() != 1 {
			t.Errorf("the link was used %d times", used.Load())
		}
		wantCode(t, "the old password", errOf(d.SignIn(ctx, home, "ops", goodPassword)), router.Unauthorized)
		wantCode(t, "the old session", errOf(d.SessionCaller(ctx, ops.Session.Token)), router.Unauthorized)
		wantCode(t, "the new password", errOf(d.SignIn(ctx, home, "ops", "a new password")), "")
	})
}

func TestWhoMayIssueALink(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		owner := must(d.Account(ctx, ownerID))
		inBrowser := must(d.UseLink(ctx, home, must(d.NewLink(ctx, local, owner)).Token, goodPassword)).Caller
		ops := joinOps(t, d, Admin)
		wantCode(t, "an admin, for the owner", errOf(d.NewLink(ctx, ops.Caller, owner)), router.Forbidden)
		wantCode(t, "an admin, for themselves", errOf(d.NewLink(ctx, ops.Caller, ops.Account)), router.Forbidden)
		wantCode(t, "the owner's browser, for the owner", errOf(d.NewLink(ctx, inBrowser, owner)), router.Forbidden)
		wantCode(t, "the owner's browser, for another", errOf(d.NewLink(ctx, inBrowser, ops.Account)), "")
	})
}

func TestChangePassword(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		here := joinOps(t, d, Viewer)
		there := must(d.SignIn(ctx, home, "ops", goodPassword))
		link := must(d.NewLink(ctx, local, here.Account))
		wantCode(t, "a wrong current one", d.ChangePassword(ctx, here.Caller, "wrong", "a new password"), router.Forbidden)
		wantCode(t, "the right one", d.ChangePassword(ctx, here.Caller, goodPassword, "a new password"), "")
		wantCode(t, "this session", errOf(d.SessionCaller(ctx, here.Session.Token)), "")
		wantCode(t, "the other session", errOf(d.SessionCaller(ctx, there.Session.Token)), router.Unauthorized)
		wantCode(t, "the earlier link", errOf(d.LinkAccount(ctx, link.Token)), router.Unauthorized)
		wantCode(t, "the old password", errOf(d.SignIn(ctx, home, "ops", goodPassword)), router.Unauthorized)
		wantCode(t, "the new password", errOf(d.SignIn(ctx, home, "ops", "a new password")), "")
	})
}

func TestTheLeastUsedSessionMakesRoom(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		inUse := joinOps(t, d, Viewer)
		idle := must(d.SignIn(ctx, home, "ops", goodPassword))
		for range maxSessionsPerAccount - 1 {
			time.Sleep(lastUseStep)
			must(d.SessionCaller(ctx, inUse.Session.Token))
			must(d.SignIn(ctx, home, "ops", goodPassword))
		}
		wantCode(t, "the one in use", errOf(d.SessionCaller(ctx, inUse.Session.Token)), "")
		wantCode(t, "the idle one", errOf(d.SessionCaller(ctx, idle.Session.Token)), router.Unauthorized)
	})
}

func TestAHashKeepsItsOwnSaltAndCost(t *testing.T) {
	t.Parallel()
	h := newHasher()
	if must(h.hash(t.Context(), goodPassword)) == must(h.hash(t.Context(), goodPassword)) { //nolint:staticcheck // each call draws a salt
		t.Error("two hashes share a salt")
	}
	stored := must(h.derive(t.Context(), shippedCost, []byte("sixteen byte salt"), goodPassword))
	if !strings.HasPrefix(stored, "$argon2id$v=19$m=19456,t=2,p=1$") {
		t.Errorf("the hash is %s", stored)
	}
	if !must(h.verify(t.Context(), stored, goodPassword)) || must(h.verify(t.Context(), stored, goodPassword+" ")) {
		t.Error("a hash of another cost is judged wrongly")
	}
	if _, err := h.verify(t.Context(), "$2b$10$other", goodPassword); err == nil {
		t.Error("a hash of another kind gives no error")
	}
}

func TestHashingWaitsForASlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHasher()
		h.slots.TryAcquire(maxHashesAtOnce)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := h.hash(ctx, goodPassword); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v with every slot taken", err)
		}
	})
}
