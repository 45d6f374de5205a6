package access

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"regexp"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Directory holds the accounts and all that belongs to them.
type Directory struct {
	db       *store.DB
	hasher   hasher
	attempts attempts
	// findKey runs on every call of every agent, and parsing it would cost more than running it.
	findKey *sql.Stmt
}

// NewDirectory returns the directory kept in db. It lasts until db is closed.
func NewDirectory(ctx context.Context, db *store.DB) (*Directory, error) {
	findKey, err := db.Read.PrepareContext(ctx, selectKeys+`WHERE k.hash = ?`)
	if err != nil {
		return nil, err
	}
	return &Directory{db: db, hasher: newHasher(), attempts: newAttempts(), findKey: findKey}, nil
}

// digest is what the store keeps of a key or token. They are random and long,
// so a fast hash is enough.
func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

var namePattern = regexp.MustCompile(`^[\pL\pN]([\pL\pM\pN_.@ -]*[\pL\pM\pN])?$`)

// checkName keeps out what would garble a terminal, or pass for another name in a list.
func checkName(name string) error {
	if !namePattern.MatchString(name) {
		return router.Errorf(router.BadRequest, "name: must start and end with a letter or digit, with only those, spaces and _.@- between")
	}
	return nil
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

func queryAll[T any](ctx context.Context, db *sql.DB, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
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
