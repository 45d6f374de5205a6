package errorlog

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"sync"
	"time"
)

// Tracker follows one server's error logs. It starts no goroutine: its owner
// calls Resume once, and then Read and Announce as often as it likes.
type Tracker struct {
	folder  folder
	started time.Time

	mu         sync.Mutex
	capturing  bool
	saved      map[string]position // from Resume, for the logs that have had no tail since
	latest     string              // the newest log that was ever followed
	tails      map[string]*tail
	groups     *groups
	outbox     []Report
	cursor     string
	unreadable bool
}

// Listing is the answer to a Filter.
type Listing struct {
	Groups     []Group // oldest first
	Forgotten  int     // errors dropped because of MaxSites
	Unread     int64   // bytes of log that wait for Backfill
	Unreadable bool    // the last Read failed
}

// NewTracker follows the logs in dir, which need not exist. With an empty dir
// it holds only what Add is given.
func NewTracker(dir string) *Tracker {
	return &Tracker{folder: folder{path: dir}, started: time.Now(), capturing: true, groups: newGroups()}
}

// Resume starts afresh from the last cursor that Announce published. Errors
// before it are grouped when they are read again, and not announced a second time.
func (t *Tracker) Resume(cursor string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.started, t.cursor, t.groups = time.Now(), cursor, newGroups()
	t.saved, t.latest, t.tails, t.outbox = nil, "", nil, nil
	if cursor == "" {
		return nil
	}
	err := json.Unmarshal([]byte(cursor), &t.saved)
	for name := range t.saved {
		t.latest = max(t.latest, name)
	}
	return err
}

// SetCapturing decides whether new errors are kept or passed over.
func (t *Tracker) SetCapturing(on bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.capturing = on
}

// Read takes in what has been logged since the last call.
func (t *Tracker) Read() error {
	if t.folder.path == "" {
		return nil
	}
	settling, err := t.advance()
	if settling {
		time.Sleep(settleTime)
		_, err = t.advance()
	}
	return err
}

func (t *Tracker) advance() (settling bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	seen := map[string]*tail{}
	err = t.eachLog(func(name string, f *logFile) (err error) {
		followed := t.tails[name]
		if followed == nil {
			if followed, err = t.newTail(name, f); err != nil {
				return err
			}
			t.latest = max(t.latest, name)
			delete(t.saved, name)
		}
		seen[name] = followed
		waits, err := followed.advance(f, func(s sighting) {
			if t.capturing || !s.fresh {
				t.take(s, now)
			}
		})
		settling = settling || waits
		return err
	})
	if err != nil {
		// A log that cannot be read just now must not be read from its start later.
		maps.Copy(seen, t.tails)
	}
	t.tails, t.unreadable = seen, err != nil
	return settling, err
}

// Backfill groups the errors that Read skipped in a very large log. They do not become events.
func (t *Tracker) Backfill(ctx context.Context) error {
	for ctx.Err() == nil {
		if more, err := t.backfillChunk(); !more || err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (t *Tracker) backfillChunk() (more bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	for name, followed := range t.tails {
		if len(followed.skipped) == 0 {
			continue
		}
		return true, t.withLog(name, func(_ string, f *logFile) error {
			return followed.backfill(f, func(s sighting) {
				s.fresh = false
				t.take(s, now)
			})
		})
	}
	return false, nil
}

// List returns the groups that pass the filter, as of the last Read.
func (t *Tracker) List(filter Filter) Listing {
	t.mu.Lock()
	defer t.mu.Unlock()
	listing := Listing{Groups: t.groups.list(filter), Forgotten: t.groups.forgotten, Unreadable: t.unreadable}
	for _, followed := range t.tails {
		for _, part := range followed.skipped {
			listing.Unread += part.to - part.from
		}
	}
	return listing
}

type logUser func(name string, f *logFile) error

func (t *Tracker) eachLog(use logUser) error {
	if t.folder.path == "" {
		return nil
	}
	names, err := t.folder.newest()
	for _, name := range names {
		if failed := t.withLog(name, use); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	return err
}

func (t *Tracker) withLog(name string, use logUser) error {
	f, err := t.folder.open(name)
	if err != nil {
		return err
	}
	return errors.Join(use(name, f), f.Close())
}
