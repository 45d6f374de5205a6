package access

import (
	"context"
	"crypto/rand"
	"database/sql"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const linkLifetime = 24 * time.Hour

var errBadLink = router.Errorf(router.Unauthorized,
	"this link has been used, replaced or has expired; ask an admin for a new one, or run `sourcemod-mcp setup-link` for the owner's")

// A Link lets whoever holds its token choose an account's password, once.
type Link struct {
	Token   string
	Expires time.Time
}

// NewLink replaces the account's link. Its password works until the link is used.
func (d *Directory) NewLink(ctx context.Context, by router.Caller, account Account) (Link, error) {
	// Else a borrowed browser could change a password without knowing it, and
	// any admin could take the owner's place.
	switch {
	case IsLocal(by):
	case account.Owner:
		return Link{}, router.Errorf(router.Forbidden, "the owner's link comes only from the command line: run `sourcemod-mcp setup-link`")
	case account.ID == by.ID:
		return Link{}, router.Errorf(router.Forbidden, "you cannot make a link for yourself; change your password instead")
	}
	link := Link{Token: secret.LinkPrefix + rand.Text(), Expires: time.Now().Add(linkLifetime).UTC()}
	err := d.exec(ctx, errNoAccount, `UPDATE accounts SET link_hash = ?, link_expires_at = ? WHERE id = ?`,
		digest(link.Token), link.Expires.UnixMilli(), account.ID)
	return link, err
}

// LinkAccount returns the account that a link is for, and leaves it unused.
func (d *Directory) LinkAccount(ctx context.Context, token string) (Account, error) {
	return foundAccount(errBadLink, d.db.Read.QueryRowContext(ctx,
		`SELECT `+accountColumns+` FROM accounts WHERE link_hash = ? AND link_expires_at > ?`, digest(token), time.Now().UnixMilli()))
}

// UseLink sets the account's password, ends its sessions and starts a new one.
// It spends no attempts, so that guessers cannot keep an account shut.
func (d *Directory) UseLink(ctx context.Context, address, token, password string) (SignIn, error) {
	// The cheap check comes first, so that a stranger cannot make us hash.
	if _, err := d.LinkAccount(ctx, token); err != nil {
		return SignIn{}, err
	}
	hash, err := d.hasher.hash(ctx, password)
	if err != nil {
		return SignIn{}, err
	}
	var signIn SignIn
	err = d.update(ctx, func(tx *sql.Tx) error {
		account, err := foundAccount(errBadLink, tx.QueryRowContext(ctx,
			`UPDATE accounts SET password_hash = ?, link_hash = NULL WHERE link_hash = ? RETURNING `+accountColumns, hash, digest(token)))
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM sessions WHERE account_id = ?`, account.ID); err != nil {
			return err
		}
		signIn, err = startSession(ctx, tx, account, address)
		return err
	})
	return signIn, err
}
