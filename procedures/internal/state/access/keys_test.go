package access

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func newKey(tb testing.TB, d *Directory, by router.Caller, request KeyRequest) string {
	tb.Helper()
	secret, _, err := d.CreateKey(tb.Context(), by, request)
	if err != nil {
		tb.Fatal(err)
	}
	return secret
}

func TestKeyCaller(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		secret := newKey(t, d, local, KeyRequest{Name: "bot", Role: Moderator, Servers: []string{"eu", "us"}})
		caller := must(d.KeyCaller(ctx, secret))
		want := router.Caller{ID: local.ID, Name: "owner", Role: "moderator", Device: "agent-1", Scopes: []string{"eu", "us"}}
		if diff := cmp.Diff(want, caller); diff != "" {
			t.Error(diff)
		}
		if IsLocal(caller) || d.KeyName(ctx, caller.Device) != "bot" {
			t.Errorf("local: %v, name: %q", IsLocal(caller), d.KeyName(ctx, caller.Device))
		}
		session := joinOps(t, d, Admin).Session.Token
		for _, wrong := range []string{"", secret[:shownLength], secret + "A", strings.ToLower(secret), session} {
			wantCode(t, wrong, errOf(d.KeyCaller(ctx, wrong)), router.Unauthorized)
		}
		wantCode(t, "a key as a session", errOf(d.SessionCaller(ctx, secret)), router.Unauthorized)
	})
}

func TestKeyExpiryAndLastUse(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		secret := newKey(t, d, local, KeyRequest{Name: "bot", Role: Viewer, Lifetime: time.Hour})
		listed := func() Key { return must(d.Keys(ctx, local))[0] }
		if key := listed(); !key.LastUsedAt.IsZero() || key.Expired || key.Prefix != secret[:9] {
			t.Errorf("a new key is listed as %+v", key)
		}
		time.Sleep(time.Hour - time.Second)
		used := time.Now()
		wantCode(t, "before its time", errOf(d.KeyCaller(ctx, secret)), "")
		time.Sleep(time.Second)
		wantCode(t, "at its time", errOf(d.KeyCaller(ctx, secret)), router.Unauthorized)
		if key := listed(); !key.LastUsedAt.Equal(used) || !key.Expired {
			t.Errorf("an expired key is listed as %+v", key)
		}
	})
}

func TestAKeyNeverOutranksItsAccount(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		ops := joinOps(t, d, Moderator)
		secret := newKey(t, d, ops.Caller, KeyRequest{Name: "bot", Role: Moderator})
		for _, step := range []struct{ account, key Role }{{Viewer, Viewer}, {Admin, Moderator}} {
			must(d.SetRole(ctx, ops.Account, step.account))
			if got := must(d.KeyCaller(ctx, secret)).Role; got != string(step.key) {
				t.Errorf("the key of a %s acts as a %s, want %s", step.account, got, step.key)
			}
			if got := must(d.SessionCaller(ctx, ops.Session.Token)).Role; got != string(step.account) {
				t.Errorf("the session of a %s acts as a %s", step.account, got)
			}
		}
	})
}

func TestKeysThatAreRefused(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		create := func(by router.Caller, request KeyRequest) error {
			_, _, err := d.CreateKey(t.Context(), by, request)
			return err
		}
		secret := newKey(t, d, local, KeyRequest{Name: "bot", Role: Viewer})
		ops := joinOps(t, d, Moderator).Caller
		wantCode(t, "above its account", create(ops, KeyRequest{Name: "a", Role: Admin}), router.Forbidden)
		wantCode(t, "an admin's, limited", create(local, KeyRequest{Name: "a", Role: Admin, Servers: []string{"eu"}}), router.BadRequest)
		wantCode(t, "named by a key", create(local, KeyRequest{Name: secret, Role: Viewer}), router.BadRequest)
		wantCode(t, "a taken name", create(local, KeyRequest{Name: "BOT", Role: Viewer}), router.Conflict)
		wantCode(t, "another account's name", create(ops, KeyRequest{Name: "bot", Role: Viewer}), "")
		for i := range maxKeysPerAccount - 1 {
			newKey(t, d, local, KeyRequest{Name: strconv.Itoa(i), Role: Viewer})
		}
		wantCode(t, "one too many", create(local, KeyRequest{Name: "a", Role: Viewer}), router.PreconditionFailed)
	})
}

func TestOnlyAdminsReachOthersKeys(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		ctx := t.Context()
		ops := joinOps(t, d, Moderator).Caller
		owners := newKey(t, d, local, KeyRequest{Name: "bot", Role: Viewer})
		theirs := newKey(t, d, ops, KeyRequest{Name: "bot", Role: Viewer})
		if own, all := must(d.Keys(ctx, ops)), must(d.Keys(ctx, local)); len(own) != 1 || own[0].Account != "ops" || len(all) != 2 {
			t.Errorf("a moderator lists %+v, and an admin %+v", own, all)
		}
		wantCode(t, "a moderator deletes the owner's", d.DeleteKey(ctx, ops, "owner", "bot"), router.Forbidden)
		wantCode(t, "an admin deletes theirs", d.DeleteKey(ctx, local, "ops", "bot"), "")
		wantCode(t, "again", d.DeleteKey(ctx, local, "ops", "bot"), router.NotFound)
		wantCode(t, "the deleted key", errOf(d.KeyCaller(ctx, theirs)), router.Unauthorized)
		wantCode(t, "its namesake", errOf(d.KeyCaller(ctx, owners)), "")
	})
}

func TestKeysWorkWhileTheStoreCannotBeWritten(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		secret := newKey(t, d, local, KeyRequest{Name: "bot", Role: Viewer})
		must(d.db.Write.ExecContext(t.Context(), `PRAGMA query_only = 1`))
		wantCode(t, "the key", errOf(d.KeyCaller(t.Context(), secret)), "")
	})
}

func TestALockedStoreHoldsUpOneCallAMinute(t *testing.T) {
	withDirectory(t, func(t *testing.T, d *Directory) {
		secret := newKey(t, d, local, KeyRequest{Name: "bot", Role: Viewer})
		defer must(d.db.Write.Conn(t.Context())).Close()
		start := time.Now()
		for range 10 {
			wantCode(t, "the key", errOf(d.KeyCaller(t.Context(), secret)), "")
		}
		if took := time.Since(start); took != time.Second {
			t.Errorf("ten calls took %s", took)
		}
	})
}

func BenchmarkKeyCaller(b *testing.B) {
	db := must(store.Open(b.Context(), b.TempDir()))
	defer func() { _ = db.Close() }()
	d := must(NewDirectory(b.Context(), db))
	secret := newKey(b, d, local, KeyRequest{Name: "bot", Role: Viewer})
	b.ReportAllocs()
	for b.Loop() {
		must(d.KeyCaller(b.Context(), secret))
	}
}
