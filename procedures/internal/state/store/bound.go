package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// Shares of the bound, in percent. Deleting starts below the bound, to leave
// room for what is written meanwhile.
const (
	startDeletingAt = 90
	stopDeletingAt  = 80
	// noisyShare is what noisy holders keep between them, however full the store.
	noisyShare = 10
	// inheritedShare is the most of a default bound that an upgraded store starts with.
	inheritedShare = 66
)

// A Holder is the rows of one kind, whose oldest can be deleted to make room.
type Holder struct {
	// Bytes is about how much room the rows take.
	Bytes int64
	// Noisy marks rows that a plugin can make on every frame. They go first.
	Noisy bool
	// DropOldest deletes a batch that is small enough to hold up no other
	// writer. It returns how much of Bytes that was, and 0 if none can go.
	DropOldest func(context.Context) (freed int64, err error)
}

// A Census finds and measures the holders in one table. It may read all of it.
type Census func(context.Context, *DB) ([]Holder, error)

// A Bound keeps the database file within a size.
type Bound struct {
	db       *DB
	maxBytes int64
	censuses []Census
	shrunk   bool
}

// NewBound returns a bound that takes effect while [Bound.Keep] is called often.
func NewBound(db *DB, maxBytes int64, censuses ...Census) *Bound {
	return &Bound{db: db, maxBytes: maxBytes, censuses: censuses}
}

// DefaultBound is the bound of a store whose owner has set none. It is usual,
// unless the store was so large before it had a bound that the upgrade would cost it rows.
func (db *DB) DefaultBound(ctx context.Context, usual int64) (maxBytes int64, err error) {
	var inherited int64
	err = db.Read.QueryRowContext(ctx, `SELECT bytes FROM inherited`).Scan(&inherited)
	return max(usual, inherited*100/inheritedShare), err
}

// Keep deletes old rows if the store is nearly full. Otherwise it reads only
// the file's header. One call may run at a time.
func (b *Bound) Keep(ctx context.Context) error {
	used, file, err := b.db.size(ctx)
	if err == nil && used > b.share(startDeletingAt) {
		err = b.makeRoom(ctx)
	}
	if err != nil || file <= b.maxBytes || b.shrunk {
		return err
	}
	// SQLite reuses the room that it has freed, so only a file that grew under a
	// higher bound needs rewriting. That is slow, and not worth a second try.
	b.shrunk = true
	if _, err := b.db.Write.ExecContext(ctx, `VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`); err != nil {
		return fmt.Errorf("shrink the file: %w", err)
	}
	return nil
}

func (b *Bound) share(percent int64) int64 { return b.maxBytes * percent / 100 }

func (b *Bound) makeRoom(ctx context.Context) error {
	var holders []Holder
	for _, census := range b.censuses {
		found, err := census(ctx, b.db)
		if err != nil {
			return err
		}
		holders = append(holders, found...)
	}
	for {
		used, _, err := b.db.size(ctx)
		if err != nil || used <= b.share(stopDeletingAt) {
			return err
		}
		if len(holders) == 0 {
			return errors.New("nothing more can be deleted; raise maxStoreMB")
		}
		next := b.nextToDrop(holders)
		freed, err := holders[next].DropOldest(ctx)
		if err != nil {
			return err
		}
		if holders[next].Bytes -= freed; freed == 0 || holders[next].Bytes <= 0 {
			holders = slices.Delete(holders, next, next+1)
		}
	}
}

// nextToDrop picks the largest noisy holder while those have more than their
// share, and otherwise the largest of all.
func (b *Bound) nextToDrop(holders []Holder) int {
	var noise int64
	for _, h := range holders {
		if h.Noisy {
			noise += h.Bytes
		}
	}
	slices.SortFunc(holders, func(x, y Holder) int { return cmp.Compare(y.Bytes, x.Bytes) })
	return slices.IndexFunc(holders, func(h Holder) bool { return h.Noisy || noise <= b.share(noisyShare) })
}

// size returns the bytes that hold rows, and those of the whole file.
func (db *DB) size(ctx context.Context) (used, file int64, err error) {
	err = db.Read.QueryRowContext(ctx, `
		SELECT (page_count - freelist_count) * page_size, page_count * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&used, &file)
	return used, file, err
}
