package access

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A device is one of these, then the id of its key or session.
const (
	keyDevice     = "agent-"
	sessionDevice = "browser-"
)

const (
	// lastUseStep spares a write on every call.
	lastUseStep   = time.Minute
	touchPatience = time.Second
)

var (
	errBadKey     = router.Errorf(router.Unauthorized, "the key is unknown, expired or deleted")
	errBadSession = router.Errorf(router.Unauthorized, "the session has ended; sign in again")
)

// Owner returns the caller for a door that only our own OS user can open.
func Owner(device string) router.Caller {
	return router.Caller{ID: ownerID, Name: ownerName, Role: string(Admin), Device: device}
}

// IsLocal reports whether the caller came from [Owner], with no key or session.
func IsLocal(caller router.Caller) bool {
	return caller.ID == ownerID && !HasKey(caller) && SessionID(caller) == ""
}

// HasKey reports whether the caller came with an API key.
func HasKey(caller router.Caller) bool { return strings.HasPrefix(caller.Device, keyDevice) }

// SessionID returns the id of the caller's session, or "" if it has none.
func SessionID(caller router.Caller) string {
	if id, ok := strings.CutPrefix(caller.Device, sessionDevice); ok {
		return id
	}
	return ""
}

// selectKeyHolder runs for every call of an agent, so it reads no more than a caller needs.
const selectKeyHolder = `
	SELECT k.id, k.role, k.servers, k.used_at, a.id, a.name, a.role
	FROM api_keys k JOIN accounts a ON a.id = k.account_id WHERE k.hash = ? AND (k.expires_at IS NULL OR k.expires_at > ?)`

// KeyCaller returns a key's account, with the lesser of their two roles.
func (d *Directory) KeyCaller(ctx context.Context, secret string) (router.Caller, error) {
	var (
		caller                            router.Caller
		id, keyRole, servers, accountRole string
		lastUsed                          time.Time
	)
	// The lookup is quicker than the goroutines that would watch ctx during it.
	err := d.findKey.QueryRowContext(context.WithoutCancel(ctx), digest(secret), time.Now().UnixMilli()).
		Scan(&id, &keyRole, &servers, instant{&lastUsed}, &caller.ID, &caller.Name, &accountRole)
	if errors.Is(err, sql.ErrNoRows) {
		return router.Caller{}, errBadKey
	}
	if err != nil {
		return router.Caller{}, err
	}
	d.touch(ctx, keyDevice, `UPDATE api_keys SET used_at = ? WHERE id = ?`, id, lastUsed)
	caller.Role, caller.Device, caller.Scopes = string(Role(keyRole).cappedAt(Role(accountRole))), keyDevice+id, splitServers(servers)
	return caller, nil
}

// SessionCaller returns the account that is signed in with token.
func (d *Directory) SessionCaller(ctx context.Context, token string) (router.Caller, error) {
	session, err := scanSession(d.db.Read.QueryRowContext(ctx, selectSessions+`AND s.hash = ?`, time.Now().UnixMilli(), digest(token)))
	if errors.Is(err, sql.ErrNoRows) {
		return router.Caller{}, errBadSession
	}
	if err != nil {
		return router.Caller{}, err
	}
	d.touch(ctx, sessionDevice, `UPDATE sessions SET used_at = ? WHERE id = ?`, session.ID, session.LastUsedAt)
	return session.caller(), nil
}

// touch notes a use. A store that cannot be written must lock no one out, so
// a failure is ignored, and not tried again within the minute.
func (d *Directory) touch(ctx context.Context, device, update, id string, last time.Time) {
	if now := time.Now(); now.Sub(last) >= lastUseStep && d.touches.Spend(device+id) {
		ctx, cancel := context.WithTimeout(ctx, touchPatience)
		defer cancel()
		_, _ = d.db.Write.ExecContext(ctx, update, now.UnixMilli(), id)
	}
}

// KeyName returns the name of a device's key, or "" if it has none.
func (d *Directory) KeyName(ctx context.Context, device string) string {
	var name string
	if id, ok := strings.CutPrefix(device, keyDevice); ok {
		// The key may have been deleted during the call; its id is still on record.
		_ = d.db.Read.QueryRowContext(ctx, `SELECT name FROM api_keys WHERE id = ?`, id).Scan(&name)
	}
	return name
}
