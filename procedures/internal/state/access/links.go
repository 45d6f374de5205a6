package access

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const linkLifetime = 24 * time.Hour

// holdsLink takes the digest of a token.
const holdsLink = `link_hash IS NOT NULL AND ? IN (link_hash, link_twin_hash) `

var errNoLongerAdmin = router.Errorf(router.Forbidden, "only an admin may make a link, and you are no longer one")

var errBadLink = router.Errorf(router.Unauthorized,
	"this link has been used, replaced or cancelled, or has expired; ask an admin for a new one, or run `sourcemod-mcp setup-link` for the owner's")

// A Link lets whoever holds its token choose an account's password, once.
type Link struct {
	Token   string
	Expires time.Time
}

// A PendingLink describes a link that still works. It never holds the token.
type PendingLink struct {
	Account   string    `json:"account"`
	Role      Role      `json:"role" validate:"oneof=viewer moderator admin" jsonschema_description:"What the link's holder would sign in as."`
	MadeBy    string    `json:"madeBy,omitempty" jsonschema_description:"Absent for a link from an earlier version that left no record of it."`
	ExpiresAt time.Time `json:"expiresAt"`
}

// NewLink replaces the account's link. Its password works until the link is used.
// The link ends when its maker stops being an admin.
func (d *Directory) NewLink(ctx context.Context, by router.Caller, account Account) (Link, error) {
	return d.makeLink(ctx, by, account, false)
}

// TwinLink is NewLink, except that a pending link goes on working. Its token is not
// stored and so cannot be shown again: it gets a twin, and the two end together.
func (d *Directory) TwinLink(ctx context.Context, by router.Caller, account Account) (Link, error) {
	return d.makeLink(ctx, by, account, true)
}

func (d *Directory) makeLink(ctx context.Context, by router.Caller, account Account, twin bool) (Link, error) {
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
	err := d.update(ctx, func(tx *sql.Tx) error {
		// The caller may have been demoted since the call began.
		_, err := foundAccount(errNoLongerAdmin, tx.QueryRowContext(ctx, selectAccounts+`WHERE id = ? AND role = ?`, by.ID, Admin))
		if err != nil {
			return err
		}
		if twin {
			err := tx.QueryRowContext(ctx, `
				UPDATE accounts SET link_twin_hash = ?
				WHERE id = ? AND link_by = ? AND link_hash IS NOT NULL AND link_expires_at > ? RETURNING link_expires_at`,
				digest(link.Token), account.ID, by.ID, time.Now().UnixMilli()).Scan(instant{&link.Expires})
			if !errors.Is(err, sql.ErrNoRows) {
				return err
			}
		}
		return execIn(ctx, tx, errNoAccount, `UPDATE accounts SET link_hash = ?, link_twin_hash = NULL, link_expires_at = ?, link_by = ? WHERE id = ?`,
			digest(link.Token), link.Expires.UnixMilli(), by.ID, account.ID)
	})
	return link, err
}

// Links lists the links that still work, oldest first.
func (d *Directory) Links(ctx context.Context) ([]PendingLink, error) {
	return queryAll(ctx, d.db.Read, func(row scanner) (link PendingLink, err error) {
		err = row.Scan(&link.Account, &link.Role, &link.MadeBy, instant{&link.ExpiresAt})
		return link, err
	}, `
		SELECT a.name, a.role, coalesce(maker.name, ''), a.link_expires_at
		FROM accounts a LEFT JOIN accounts maker ON maker.id = a.link_by
		WHERE a.link_hash IS NOT NULL AND a.link_expires_at > ? ORDER BY a.link_expires_at, a.id`, time.Now().UnixMilli())
}

// CancelLink ends the account's link. Its password, if it has one, goes on working.
func (d *Directory) CancelLink(ctx context.Context, by router.Caller, account Account) error {
	if account.Owner && by.ID != ownerID {
		return router.Errorf(router.Forbidden, "only the owner may cancel the owner's link")
	}
	return d.exec(ctx, router.Errorf(router.NotFound, "%s has no pending link: it has been used or cancelled, or has expired", account.Name),
		`UPDATE accounts SET link_hash = NULL WHERE id = ? AND link_hash IS NOT NULL AND link_expires_at > ?`, account.ID, time.Now().UnixMilli())
}

// cancelLinksBy ends the links that an admin made, and those whose maker is not
// known. It does nothing for an account that is no admin, and so has made none.
func cancelLinksBy(ctx context.Context, tx *sql.Tx, maker Account) error {
	_, err := tx.ExecContext(ctx, `
		UPDATE accounts SET link_hash = NULL
		WHERE (link_by = ?1 OR link_by IS NULL) AND EXISTS (SELECT 1 FROM accounts WHERE id = ?1 AND role = ?2)`, maker.ID, Admin)
	return err
}

// LinkAccount returns the account that a link is for, and leaves it unused.
func (d *Directory) LinkAccount(ctx context.Context, token string) (Account, error) {
	return foundAccount(errBadLink, d.db.Read.QueryRowContext(ctx,
		selectAccounts+`WHERE `+holdsLink+`AND link_expires_at > ?`, digest(token), time.Now().UnixMilli()))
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
			`UPDATE accounts SET password_hash = ?, link_hash = NULL WHERE `+holdsLink+`RETURNING `+accountColumns, hash, digest(token)))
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
