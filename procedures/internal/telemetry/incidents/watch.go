package incidents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
)

// Interval is how often [Watch.Check] should be called.
const Interval = 10 * time.Second

const maxRecordBytes = 16 << 20

// Options are the parts of one game server that a [Watch] uses.
type Options struct {
	Link    *plugin.Link
	Folders Folders
	History *history.Log
	Emit    func(ctx context.Context, at time.Time, action string, payload any) error
	// Record is the file on this machine that holds the incidents. It is not in
	// the database, where a flood of events could push them out.
	Record gamefs.Name
}

// A Watch keeps the incidents of one game server.
type Watch struct {
	opts     Options
	checking *semaphore.Weighted
	toldRuns bool // the bridge plugin did, when last asked
}

// NewWatch returns a watch that has not looked yet.
func NewWatch(opts Options) *Watch { return &Watch{opts: opts, checking: semaphore.NewWeighted(1)} }

// News is the payload of a server_down or server_up event.
type News struct {
	Incident    int64  `json:"incident"`
	Kind        Kind   `json:"kind"`
	Summary     string `json:"summary"`
	DownSeconds int    `json:"downSeconds,omitempty"`
}

// A Report is what is known after a look at the game.
type Report struct {
	Incidents []Incident // newest first
	// SeenAt is when the game last answered, or zero if it never has.
	SeenAt time.Time
	// Answers says whether it did just now, and TellsRuns whether a bridge plugin that keeps a record of runs did.
	Answers, TellsRuns bool
}

// Check looks at the game once, and records and announces what has happened to it.
func (w *Watch) Check(ctx context.Context) error {
	_, err := w.Report(ctx)
	return err
}

// Report is [Watch.Check] with its outcome. If only saving or announcing failed, it comes with the error.
func (w *Watch) Report(ctx context.Context) (*Report, error) {
	if err := w.checking.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer w.checking.Release(1)
	r, err := w.load(ctx) // each time, because another process may have held the lock meanwhile
	if err != nil {
		return nil, err
	}
	l := w.look(ctx)
	if l.contact == answered {
		r.reached(l)
	} else {
		r.missed(l, w.opts.Folders.recorded(ctx, r.Run.ID))
	}
	r.LookedAt = l.at
	for n := range r.Incidents {
		if incident := &r.Incidents[n]; incident.ID > r.ToldDown {
			w.trace(ctx, incident)
		}
	}
	if ctx.Err() != nil { // a look that was cut short says nothing of the game
		return nil, ctx.Err()
	}
	report := &Report{Incidents: slices.Clone(r.Incidents), SeenAt: r.SeenAt, Answers: l.contact == answered, TellsRuns: len(l.runs) > 0}
	slices.Reverse(report.Incidents)
	if r.SeenAt.IsZero() {
		return report, nil
	}
	// An incident that cannot be saved would be found, and announced, again at each look.
	if err := w.save(ctx, r); err != nil || r.latest() == nil || r.ToldUp == r.latest().ID {
		return report, err
	}
	return report, errors.Join(w.announce(ctx, &r), w.save(context.WithoutCancel(ctx), r))
}

// SeenAt returns when the game last answered a look of any process, or zero if that is not known.
func (w *Watch) SeenAt(ctx context.Context) time.Time {
	r, _ := w.load(ctx) // get_incidents tells of a damaged record
	return r.SeenAt
}

func (w *Watch) announce(ctx context.Context, r *record) error {
	for _, i := range r.Incidents {
		news := News{Incident: i.ID, Kind: i.Kind, Summary: i.Summary()}
		if i.ID > r.ToldDown {
			if err := w.opts.Emit(ctx, i.At, events.ServerDown, news); err != nil {
				return err
			}
			r.ToldDown = i.ID
		}
		if news.DownSeconds = i.DownSeconds(); i.ID > r.ToldUp && !i.Ongoing() {
			if err := w.opts.Emit(ctx, i.UpAt, events.ServerUp, news); err != nil {
				return err
			}
			r.ToldUp = i.ID
		}
	}
	return nil
}

func (w *Watch) load(ctx context.Context) (r record, err error) {
	content, err := gamefs.ReadFile(ctx, local.Disk{}, w.opts.Record, maxRecordBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return r, err
	}
	if err := json.Unmarshal(content, &r); err != nil {
		return r, fmt.Errorf("%s is damaged, and deleting it starts a new record: %w", w.opts.Record, err)
	}
	return r, nil
}

func (w *Watch) save(ctx context.Context, r record) error {
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return gamefs.WriteFile(ctx, local.Disk{}, w.opts.Record, content, gamefs.WriteOptions{Mode: 0o600, PrivateRoot: true})
}

// Folders returns where the game leaves its evidence.
func (w *Watch) Folders() Folders { return w.opts.Folders }
