package access

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	maxKeysPerAccount = 100

	// shownLength is how much of a key its listing shows.
	shownLength = len(secret.KeyPrefix) + 4
)

// A Key describes an API key. It never holds the key itself.
type Key struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Account string `json:"account"`
	Prefix  string `json:"prefix"`
	// Role is what the key may do now, so it falls when its account is demoted.
	Role       Role      `json:"role" validate:"oneof=viewer moderator admin"`
	Servers    []string  `json:"servers"`
	CreatedAt  time.Time `json:"createdAt"`
	ExpiresAt  time.Time `json:"expiresAt,omitzero"`
	Expired    bool      `json:"expired"`
	LastUsedAt time.Time `json:"lastUsedAt,omitzero"`
}

func (k Key) name() string { return k.Name }

const selectKeys = `
	SELECT k.id, k.name, k.prefix, k.role, k.servers, k.created_at, k.expires_at, k.used_at, a.name, a.role
	FROM api_keys k JOIN accounts a ON a.id = k.account_id `

func scanKey(row scanner) (Key, error) {
	var (
		k           Key
		servers     string
		accountRole Role
	)
	err := row.Scan(&k.ID, &k.Name, &k.Prefix, &k.Role, &servers,
		instant{&k.CreatedAt}, instant{&k.ExpiresAt}, instant{&k.LastUsedAt}, &k.Account, &accountRole)
	k.Role = k.Role.cappedAt(accountRole)
	k.Expired = !k.ExpiresAt.IsZero() && !time.Now().Before(k.ExpiresAt)
	k.Servers = splitServers(servers)
	return k, err
}

func splitServers(stored string) []string {
	if stored == "" {
		return nil
	}
	return strings.Split(stored, ",")
}

// A KeyRequest is what a new key is to be.
type KeyRequest struct {
	Name     string
	Role     Role
	Servers  []string      // none means all
	Lifetime time.Duration // 0 means for ever
}

func (r KeyRequest) check(by router.Caller) error {
	switch {
	case !Role(by.Role).Includes(r.Role):
		return router.Errorf(router.Forbidden, "a key cannot outrank its account, and yours is a %s", by.Role)
	case r.Role == Admin && len(r.Servers) > 0:
		return router.Errorf(router.BadRequest, "servers: only a viewer's or moderator's key can be limited, since an admin can run code on this machine")
	}
	return checkName(r.Name)
}

// CreateKey makes a key for the caller's account. The secret cannot be had again.
func (d *Directory) CreateKey(ctx context.Context, by router.Caller, request KeyRequest) (token string, key Key, err error) {
	if err := request.check(by); err != nil {
		return "", Key{}, err
	}
	token = secret.KeyPrefix + rand.Text()
	err = d.update(ctx, func(tx *sql.Tx) error {
		if err := insertKey(ctx, tx, by.ID, token, request); err != nil {
			return err
		}
		key, err = scanKey(tx.QueryRowContext(ctx, selectKeys+`WHERE k.hash = ?`, digest(token)))
		return err
	})
	if err != nil {
		return "", Key{}, err
	}
	return token, key, nil
}

func insertKey(ctx context.Context, tx *sql.Tx, accountID, token string, request KeyRequest) error {
	held, err := keysOf(ctx, tx, accountID)
	switch taken := named(held, request.Name); {
	case err != nil:
		return err
	case len(taken) > 0:
		return router.Errorf(router.Conflict, "there is already a key named %q; delete it or choose another name (%s)", taken[0].Name, sameNameRule)
	case len(held) >= maxKeysPerAccount:
		return router.Errorf(router.PreconditionFailed, "an account holds at most %d keys; delete one first", maxKeysPerAccount)
	}
	now := time.Now()
	expires := sql.NullInt64{Int64: now.Add(request.Lifetime).UnixMilli(), Valid: request.Lifetime > 0}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO api_keys (account_id, name, hash, prefix, role, servers, created_at, expires_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		accountID, request.Name, digest(token), token[:shownLength], request.Role, strings.Join(request.Servers, ","), now.UnixMilli(), expires)
	return err
}

// Keys lists the caller's keys, or everyone's for an admin, oldest first.
func (d *Directory) Keys(ctx context.Context, by router.Caller) ([]Key, error) {
	return queryAll(ctx, d.db.Read, scanKey, selectKeys+`WHERE ? OR a.id = ? ORDER BY k.id`, isAdmin(by), by.ID)
}

// DeleteKey deletes a key of the named account, which only an admin may make
// another than their own.
func (d *Directory) DeleteKey(ctx context.Context, by router.Caller, account, name string) error {
	holder, err := d.AccountNamed(ctx, account)
	switch {
	case err != nil && !errors.Is(err, errNoAccount):
		return err
	case !isAdmin(by) && holder.ID != by.ID:
		return router.Errorf(router.Forbidden, "only an admin may delete another account's key")
	case err != nil:
		return err
	}
	return d.update(ctx, func(tx *sql.Tx) error {
		held, err := keysOf(ctx, tx, holder.ID)
		if err != nil {
			return err
		}
		found := named(held, name)
		if len(found) != 1 {
			return errNoKey
		}
		return execIn(ctx, tx, errNoKey, `DELETE FROM api_keys WHERE id = ?`, found[0].ID)
	})
}

func keysOf(ctx context.Context, tx *sql.Tx, accountID string) ([]Key, error) {
	return queryAll(ctx, tx, scanKey, selectKeys+`WHERE a.id = ?`, accountID)
}

var errNoKey = router.Errorf(router.NotFound, "the account has no key of that name; give the name that the list shows, not the key")

func isAdmin(caller router.Caller) bool { return Role(caller.Role).Includes(Admin) }
