package errorlog

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// lookBack is how far before our start the errors in memory go, at least.
const lookBack = 24 * time.Hour

// Tracker follows one server's error logs. It starts no goroutine: its owner
// calls Resume once, and then Read and Announce as often as it likes.
type Tracker struct {
	folder folder

	// reading is held while the logs are read, which may be slow, and guards the next three.
	reading *semaphore.Weighted
	saved   map[string]position // from Resume, for the logs that have had no tail since
	latest  string              // the newest log that was ever followed
	tails   map[string]*tail

	mu         sync.Mutex
	started    time.Time // changed only with reading held too
	capturing  bool
	groups     *groups
	listedFrom map[string]int64 // for each log that was followed, the offset from which its errors are in groups
	status     Listing          // without its groups
	outbox     []Report
	cursor     string
}

// NewTracker follows the logs in dir. With an empty dir it holds only what Add is given.
func NewTracker(fsys gamefs.FS, dir string) *Tracker {
	return &Tracker{
		folder: folder{fsys: fsys, path: dir}, reading: semaphore.NewWeighted(1),
		started: time.Now(), capturing: true, groups: newGroups(), listedFrom: map[string]int64{},
	}
}

// Resume starts afresh from the last cursor that Announce published. Errors
// before it are grouped when they are read again, and not announced a second time.
func (t *Tracker) Resume(ctx context.Context, cursor string) error {
	if err := t.reading.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.reading.Release(1)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.started, t.cursor, t.groups, t.listedFrom, t.status = time.Now(), cursor, newGroups(), map[string]int64{}, Listing{}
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

// Horizon returns the time from which all errors are in memory.
func (t *Tracker) Horizon() time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.horizon()
}

func (t *Tracker) horizon() time.Time { return t.started.Add(-lookBack) }

// SetCapturing decides whether new errors are kept or passed over.
func (t *Tracker) SetCapturing(on bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.capturing = on
}

// Read takes in what has been logged since the last call. If ctx ends, the next call goes on from there.
func (t *Tracker) Read(ctx context.Context) error {
	if err := t.reading.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.reading.Release(1)
	began := time.Now()
	settling, err := t.advance(ctx)
	if settling {
		time.Sleep(settleTime)
		_, err = t.advance(ctx)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.status.Unread = t.unread(); ctx.Err() == nil {
		t.status.ReadAt, t.status.Fault = began, err
	}
	return err
}

func (t *Tracker) advance(ctx context.Context) (settling bool, err error) {
	now := time.Now()
	seen := map[string]*tail{}
	err = t.eachLog(ctx, func(f *logFile) (err error) {
		followed := t.tails[f.name]
		if followed == nil {
			if followed, err = t.newTail(ctx, f); err != nil {
				return err
			}
			t.latest = max(t.latest, f.name)
			delete(t.saved, f.name)
			t.listFrom(f.name, followed.history)
		}
		seen[f.name] = followed
		waits, err := followed.advance(ctx, f, func(s sighting) { t.take(s, now) })
		t.listFrom(f.name, followed.history) // the log may have been emptied
		settling = settling || waits
		return err
	})
	if err != nil {
		// A log that cannot be read just now must not be read from its start later.
		maps.Copy(seen, t.tails)
		if len(seen) == 0 {
			return false, err // nor must the cursor forget it
		}
	}
	t.tails = seen
	return settling, err
}

func (t *Tracker) listFrom(name string, offset int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if earlier, ok := t.listedFrom[name]; !ok || offset < earlier {
		t.listedFrom[name] = offset
	}
}

func (t *Tracker) unread() (bytes int64) {
	for _, followed := range t.tails {
		for _, part := range followed.skipped {
			bytes += part.to - part.from
		}
	}
	return bytes
}

// Backfill groups the errors that Read skipped in a very large log. They do not become events.
func (t *Tracker) Backfill(ctx context.Context) error {
	for {
		if more, err := t.backfillChunk(ctx); !more || err != nil {
			return err
		}
	}
}

func (t *Tracker) backfillChunk(ctx context.Context) (more bool, err error) {
	if err := t.reading.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer t.reading.Release(1)
	now := time.Now()
	for _, followed := range t.tails {
		if more = len(followed.skipped) > 0; more {
			err = followed.backfill(ctx, t.folder.open(followed.seen), func(s sighting) {
				s.fresh = false
				t.take(s, now)
			})
			break
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.status.Unread = t.unread()
	return more, err
}

func (t *Tracker) eachLog(ctx context.Context, use func(*logFile) error) error {
	logs, err := t.folder.logs(ctx)
	for _, log := range newest(logs) {
		err = errors.Join(err, unlessMissing(use(t.folder.open(log))))
	}
	return err
}
