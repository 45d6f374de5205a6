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

const accountColumns = `id, name, role, created_at, password_hash`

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
	return foundAccount(errNoAccount, d.db.Read.QueryRowContext(ctx, `SELECT `+accountColumns+` FROM accounts WHERE id = ?`, id))
}

// AccountNamed finds an account by its name, in any case.
func (d *Directory) AccountNamed(ctx context.Context, name string) (Account, error) {
	return foundAccount(errNoAccount, d.db.Read.QueryRowContext(ctx, `SELECT `+accountColumns+` FROM accounts WHERE name = ?`, name))
}

// SetupNeeded reports whether the owner has yet to choose a password.
func (d *Directory) SetupNeeded(ctx context.Context) (bool, error) {
	owner, err := d.Account(ctx, ownerID)
	return !owner.HasPassword, err
}

// Accounts lists every account, oldest first.
func (d *Directory) Accounts(ctx context.Context) ([]Account, error) {
	return queryAll(ctx, d.db.Read, scanAccount, `SELECT `+accountColumns+` FROM accounts ORDER BY id`)
}

// CreateAccount adds an account that has no password until it is given a link.
func (d *Directory) CreateAccount(ctx context.Context, name string, role Role) (Account, error) {
	if err := checkName(name); err != nil {
		return Account{}, err
	}
	return d.writeAccount(ctx, router.Errorf(router.Conflict, "there is already an account named %q", name),
		`INSERT INTO accounts (name, role, created_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, name, role, time.Now().UnixMilli())
}

// writeAccount returns the account that a statement writes, or ifNone.
func (d *Directory) writeAccount(ctx context.Context, ifNone error, statement string, args ...any) (account Account, err error) {
	err = d.update(ctx, func(tx *sql.Tx) (err error) {
		account, err = foundAccount(ifNone, tx.QueryRowContext(ctx, statement+` RETURNING `+accountColumns, args...))
		return err
	})
	return account, err
}

// SetRole holds for the account's sessions and keys from their next call.
func (d *Directory) SetRole(ctx context.Context, account Account, role Role) (Account, error) {
	if account.Owner && role != Admin {
		return Account{}, router.Errorf(router.Forbidden, "the owner is always an admin")
	}
	return d.writeAccount(ctx, errNoAccount, `UPDATE accounts SET role = ? WHERE id = ?`, role, account.ID)
}

// DeleteAccount removes an account with its sessions and keys.
func (d *Directory) DeleteAccount(ctx context.Context, account Account) error {
	if account.Owner {
		return router.Errorf(router.Forbidden, "the owner cannot be deleted")
	}
	return d.exec(ctx, errNoAccount, `DELETE FROM accounts WHERE id = ?`, account.ID)
}
