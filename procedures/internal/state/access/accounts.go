package access

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// The owner's row is made with the database.
const (
	ownerID   = "1"
	ownerName = "owner"
)

// An Account is a person who may sign in and hold keys.
type Account struct {
	ID          string    `json:"id"`
	Name        string    `json:"name"`
	Role        Role      `json:"role" validate:"oneof=viewer moderator admin"`
	Owner       bool      `json:"owner"`
	HasPassword bool      `json:"hasPassword"`
	CreatedAt   time.Time `json:"createdAt"`

	passwordHash string
}

func (a Account) name() string { return a.Name }

const (
	accountColumns = `id, name, role, created_at, password_hash`
	selectAccounts = `SELECT ` + accountColumns + ` FROM accounts `
)

func scanAccount(row scanner) (Account, error) {
	var a Account
	err := row.Scan(&a.ID, &a.Name, &a.Role, instant{&a.CreatedAt}, &a.passwordHash)
	a.Owner, a.HasPassword = a.ID == ownerID, a.passwordHash != ""
	return a, err
}

// errNoAccount does not repeat the name, which may be a password typed in the wrong field.
var errNoAccount = router.Errorf(router.NotFound, "there is no such account")

func foundAccount(ifNone error, row scanner) (Account, error) {
	account, err := scanAccount(row)
	if errors.Is(err, sql.ErrNoRows) {
		return Account{}, ifNone
	}
	return account, err
}

// Account returns the account with the ID of a [router.Caller].
func (d *Directory) Account(ctx context.Context, id string) (Account, error) {
	return foundAccount(errNoAccount, d.db.Read.QueryRowContext(ctx, selectAccounts+`WHERE id = ?`, id))
}

// AccountNamed finds an account by its name, in any case, Unicode form or spacing.
func (d *Directory) AccountNamed(ctx context.Context, name string) (Account, error) {
	accounts, err := d.Accounts(ctx)
	if err != nil {
		return Account{}, err
	}
	if found := named(accounts, name); len(found) == 1 {
		return found[0], nil
	}
	return Account{}, errNoAccount
}

// SetupNeeded reports whether the owner has yet to choose a password.
func (d *Directory) SetupNeeded(ctx context.Context) (bool, error) {
	owner, err := d.Account(ctx, ownerID)
	return !owner.HasPassword, err
}

// Accounts lists every account, oldest first.
func (d *Directory) Accounts(ctx context.Context) ([]Account, error) {
	return queryAll(ctx, d.db.Read, scanAccount, selectAccounts+`ORDER BY id`)
}

// CreateAccount adds an account that has no password until it is given a link.
func (d *Directory) CreateAccount(ctx context.Context, name string, role Role) (account Account, err error) {
	if err := checkName(name); err != nil {
		return Account{}, err
	}
	err = d.update(ctx, func(tx *sql.Tx) error {
		accounts, err := queryAll(ctx, tx, scanAccount, selectAccounts)
		if err != nil {
			return err
		}
		if taken := named(accounts, name); len(taken) > 0 {
			return router.Errorf(router.Conflict, "there is already an account named %q; %s", taken[0].Name, sameNameRule)
		}
		account, err = scanAccount(tx.QueryRowContext(ctx,
			`INSERT INTO accounts (name, role, created_at) VALUES (?, ?, ?) RETURNING `+accountColumns, name, role, time.Now().UnixMilli()))
		return err
	})
	return account, err
}

// SetRole holds for the account's sessions and keys from their next call. An
// admin who is demoted loses the links that they made.
func (d *Directory) SetRole(ctx context.Context, account Account, role Role) (changed Account, err error) {
	if account.Owner && role != Admin {
		return Account{}, router.Errorf(router.Forbidden, "the owner is always an admin")
	}
	err = d.update(ctx, func(tx *sql.Tx) (err error) {
		if role != Admin {
			if err := cancelLinksBy(ctx, tx, account); err != nil {
				return err
			}
		}
		changed, err = foundAccount(errNoAccount, tx.QueryRowContext(ctx,
			`UPDATE accounts SET role = ? WHERE id = ? RETURNING `+accountColumns, role, account.ID))
		return err
	})
	return changed, err
}

// DeleteAccount removes an account with its sessions and keys, and the links that it made.
func (d *Directory) DeleteAccount(ctx context.Context, account Account) error {
	if account.Owner {
		return router.Errorf(router.Forbidden, "the owner cannot be deleted")
	}
	return d.update(ctx, func(tx *sql.Tx) error {
		if err := cancelLinksBy(ctx, tx, account); err != nil {
			return err
		}
		return execIn(ctx, tx, errNoAccount, `DELETE FROM accounts WHERE id = ?`, account.ID)
	})
}
