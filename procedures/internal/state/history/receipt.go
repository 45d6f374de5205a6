package history

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Receipt says what a package has installed. It is one more part of the
// change that installs the package, and is taken back or undone with the files.
type Receipt struct {
	Name string
	// Before and After are opaque here, and empty where the package is not installed.
	Before, After string
}

// Reversed returns the receipt of the change that undoes r's.
func (r Receipt) Reversed() *Receipt { return &Receipt{r.Name, r.After, r.Before} }

// Receipts returns the receipt of each installed package, by its name.
func (l *Log) Receipts(ctx context.Context) (map[string]string, error) {
	return l.pairs(ctx, `SELECT name, receipt FROM packages WHERE server = ?`)
}

// PackageTokens returns the package of each change that has one, by the change's token.
func (l *Log) PackageTokens(ctx context.Context) (map[string]string, error) {
	return l.pairs(ctx, `SELECT token, name FROM package_changes JOIN file_history ON id = change WHERE server = ?`)
}

func (l *Log) pairs(ctx context.Context, query string) (map[string]string, error) {
	rows, err := l.db.Read.QueryContext(ctx, query, l.server)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	pairs := map[string]string{}
	for rows.Next() {
		var key, value string
		if err := rows.Scan(&key, &value); err != nil {
			return nil, err
		}
		pairs[key] = value
	}
	return pairs, rows.Err()
}

// PackageChanges returns the ids of the latest changes to packages, newest first.
func (l *Log) PackageChanges(ctx context.Context, limit int) (ids []int64, err error) {
	rows, err := l.db.Read.QueryContext(ctx, `
		SELECT change FROM package_changes JOIN file_history ON id = change WHERE server = ? ORDER BY change DESC LIMIT ?`, l.server, limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}

// ReceiptOf returns the receipt and the token of a change, or nil if it is not a package's.
func (l *Log) ReceiptOf(ctx context.Context, id int64) (_ *Receipt, token string, err error) {
	var r Receipt
	err = l.db.Read.QueryRowContext(ctx, `
		SELECT token, name, p.before, p.after FROM package_changes p JOIN file_history ON id = change
		WHERE server = ? AND change = ?`, l.server, id).Scan(&token, &r.Name, &r.Before, &r.After)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, "", nil
	}
	return &r, token, err
}

// Swap stores r.After in the place of r.Before, with no entry in the history.
// If something else is stored, its error matches [ErrReceiptChanged].
func (l *Log) Swap(ctx context.Context, r *Receipt) error {
	return l.db.Update(ctx, func(tx *sql.Tx) error { return l.swap(ctx, tx, r) })
}

// ErrReceiptChanged means that a package is not as a change expects it.
var ErrReceiptChanged = errors.New("the package has changed")

func (l *Log) swap(ctx context.Context, tx *sql.Tx, r *Receipt) error {
	var now string
	err := tx.QueryRowContext(ctx, `DELETE FROM packages WHERE server = ? AND name = ? RETURNING receipt`, l.server, r.Name).Scan(&now)
	switch {
	case err != nil && !errors.Is(err, sql.ErrNoRows):
		return err
	case now != r.Before:
		return &router.Error{Code: router.Conflict, Cause: ErrReceiptChanged,
			Message: "the package " + r.Name + " has been installed, upgraded or removed since, so nothing was changed"}
	case r.After == "":
		return nil
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO packages (server, name, receipt) VALUES (?, ?, ?)`, l.server, r.Name, r.After)
	return err
}

func (l *Log) insertReceipt(ctx context.Context, tx *sql.Tx, id int64, change Change) error {
	r := change.Receipt
	if r == nil {
		return nil
	}
	if err := l.swap(ctx, tx, r); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO package_changes (change, spooled, name, before, after) VALUES (?1, ?2, ?3, ?4, ?5);
		UPDATE file_history SET size = size + octet_length(?4) + octet_length(?5) WHERE id = ?1;
		DELETE FROM file_history WHERE id IN (
			SELECT change FROM (SELECT change, sum(spooled) OVER (ORDER BY change DESC) AS bytes FROM package_changes)
			WHERE bytes > ?6 AND change < ?1)`,
		id, change.Spooled, r.Name, r.Before, r.After, l.maxSpooled)
	return err
}
