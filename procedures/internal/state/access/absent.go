package access

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// KeyID returns the id of the caller's key, or "" if it has none.
func KeyID(caller router.Caller) string {
	if id, ok := strings.CutPrefix(caller.Device, keyDevice); ok {
		return id
	}
	return ""
}

// CallerNow returns an earlier caller as they would be today, for a call that is
// made in their absence. A key must still be valid; a session need not be.
func (d *Directory) CallerNow(ctx context.Context, accountID, device string) (router.Caller, error) {
	caller := router.Caller{ID: accountID, Device: device}
	err := d.db.Read.QueryRowContext(ctx, `SELECT name, role FROM accounts WHERE id = ?`, accountID).Scan(&caller.Name, &caller.Role)
	if err == nil && HasKey(caller) {
		var key Key
		key, err = scanKey(d.db.Read.QueryRowContext(ctx,
			selectKeys+`WHERE k.id = ? AND (k.expires_at IS NULL OR k.expires_at > ?)`, KeyID(caller), time.Now().UnixMilli()))
		caller.Role, caller.Scopes = string(key.Role), key.Servers
	}
	if errors.Is(err, sql.ErrNoRows) {
		err = router.Errorf(router.Unauthorized, "the account or key has ended")
	}
	if err != nil {
		return router.Caller{}, err
	}
	return caller, nil
}
