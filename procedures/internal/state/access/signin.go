package access

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var (
	errWrongSignIn   = router.Errorf(router.Unauthorized, "the name or the password is wrong")
	errWrongPassword = router.Errorf(router.Forbidden, "the current password is wrong")
)

// SignIn starts a session. An unknown name takes as long as a wrong password,
// and gets the same answer.
func (d *Directory) SignIn(ctx context.Context, address, name, password string) (SignIn, error) {
	account, err := d.AccountNamed(ctx, name)
	if err != nil && !errors.Is(err, errNoAccount) {
		return SignIn{}, err
	}
	if err := d.tryPassword(ctx, address, name, account, password, errWrongSignIn); err != nil {
		return SignIn{}, err
	}
	var signIn SignIn
	err = d.update(ctx, func(tx *sql.Tx) error {
		// The password may have been changed while we were hashing.
		account, err := foundAccount(errWrongSignIn, tx.QueryRowContext(ctx,
			selectAccounts+`WHERE id = ? AND password_hash = ?`, account.ID, account.passwordHash))
		if err != nil {
			return err
		}
		signIn, err = startSession(ctx, tx, account, address)
		return err
	})
	return signIn, err
}

// ChangePassword also ends the caller's other sessions, and any link for the account.
func (d *Directory) ChangePassword(ctx context.Context, by router.Caller, current, password string) error {
	account, err := d.Account(ctx, by.ID)
	if err != nil {
		return err
	}
	if err := d.tryPassword(ctx, by.Address, account.Name, account, current, errWrongPassword); err != nil {
		return err
	}
	hash, err := d.hasher.hash(ctx, password)
	if err != nil {
		return err
	}
	return d.update(ctx, func(tx *sql.Tx) error {
		err := execIn(ctx, tx, errWrongPassword, `UPDATE accounts SET password_hash = ?, link_hash = NULL WHERE id = ? AND password_hash = ?`,
			hash, account.ID, account.passwordHash)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM sessions WHERE account_id = ? AND id != ?`, account.ID, SessionID(by))
		return err
	})
}

// tryPassword pays for an attempt before it hashes, so that guesses made at
// once count too, and pays it back if the password is right.
func (d *Directory) tryPassword(ctx context.Context, address, name string, account Account, password string, wrong error) error {
	name = foldName(name) // else each spelling would have attempts of its own
	if err := d.attempts.spend(address, name); err != nil {
		return err
	}
	matches, err := d.hasher.verify(ctx, account.passwordHash, password)
	if err != nil {
		return err
	}
	if !matches {
		return wrong
	}
	d.attempts.refund(address, name)
	return nil
}
