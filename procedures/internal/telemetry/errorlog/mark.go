package errorlog

import (
	"context"
	"errors"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// maxSinceMark bounds what Since reads of each log.
const maxSinceMark = 4 << 20

// Mark is a moment in a server's error logs.
type Mark struct {
	at    time.Time
	files map[string]position
	err   error
}

// Mark notes where the logs end now. It and Since read the files themselves,
// so they work before Resume and while capture is off.
func (t *Tracker) Mark(ctx context.Context) Mark {
	mark := Mark{at: time.Now(), files: map[string]position{}}
	mark.err = t.eachLog(ctx, func(f *logFile) (err error) {
		mark.files[f.name], err = f.positionAt(ctx, f.size)
		return err
	})
	return mark
}

// Since returns the errors logged after the mark, oldest first, for one plugin
// or, if that is empty, for all. An error means that there may be more.
func (t *Tracker) Since(ctx context.Context, mark Mark, name plugin.Name) ([]Group, error) {
	if mark.err != nil && !errors.Is(mark.err, ErrNoFolder) {
		return nil, mark.err // older errors could not be told from new ones
	}
	found, now := newGroups(), time.Now()
	err := t.eachLog(ctx, func(f *logFile) error {
		known, marked := mark.files[f.name]
		if !marked && !f.mayHold(mark.at.Add(-clockSlack)) {
			return nil // an old log, which is among the newest because another was deleted
		}
		from, err := f.locate(ctx, known)
		if err != nil || from == f.size {
			return err
		}
		_, err = f.scan(ctx, from, min(f.size, from+maxSinceMark), nil, func(e Entry, _ int64) { found.add(e, 1, now) })
		return err
	})
	return found.list(Filter{Plugin: name}), err
}
