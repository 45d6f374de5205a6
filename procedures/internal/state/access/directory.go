package access

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/router/budget"
)

// A Directory holds the accounts and all that belongs to them.
type Directory struct {
	db       *store.DB
	hasher   hasher
	attempts attempts
	touches  *budget.Set
	// findKey runs on every call of every agent, and parsing it would cost more than running it.
	findKey *sql.Stmt
}

// NewDirectory returns the directory kept in db. It lasts until db is closed.
func NewDirectory(ctx context.Context, db *store.DB) (*Directory, error) {
	findKey, err := db.Read.PrepareContext(ctx, selectKeyHolder)
	if err != nil {
		return nil, err
	}
	return &Directory{db: db, hasher: newHasher(), attempts: newAttempts(), touches: budget.New(1), findKey: findKey}, nil
}

// update makes a change in one transaction, and says so if it is the store that fails.
func (d *Directory) update(ctx context.Context, change func(*sql.Tx) error) error {
	err := d.db.Update(ctx, change)
	if err != nil && router.AsError(err).Code == router.Internal {
		return router.Errorf(router.ServiceUnavailable, "nothing was changed, because the store in dataDir cannot be written: %w", err)
	}
	return err
}

// exec is update for one statement, and returns ifNone if that changes no row.
func (d *Directory) exec(ctx context.Context, ifNone error, statement string, args ...any) error {
	return d.update(ctx, func(tx *sql.Tx) error { return execIn(ctx, tx, ifNone, statement, args...) })
}

func execIn(ctx context.Context, tx *sql.Tx, ifNone error, statement string, args ...any) error {
	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	if changed, err := result.RowsAffected(); changed > 0 || err != nil {
		return err
	}
	return ifNone
}

// digest is what the store keeps of a key or token. They are random and long,
// so a fast hash is enough.
func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// instant scans a column of Unix milliseconds. NULL leaves the zero time.
type instant struct{ into *time.Time }

func (i instant) Scan(column any) error {
	if millis, ok := column.(int64); ok {
		*i.into = time.UnixMilli(millis).UTC()
	}
	return nil
}

type scanner interface{ Scan(...any) error }

// A querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func queryAll[T any](ctx context.Context, db querier, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var all []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}
