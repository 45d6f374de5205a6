package errorlog

import (
	"context"
	"errors"
	"fmt"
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
	found, now := newGroups(), time.Now()
	_, err := t.readSince(ctx, mark, func(e Entry) {
		if !e.fromTest() {
			found.add(e, 1, now)
		}
	})
	return found.list(Filter{Plugin: name}), err
}

// EntriesSince returns each error logged after the mark, those of tests too, ungrouped
// and with its whole stack. An error means that there may be more.
func (t *Tracker) EntriesSince(ctx context.Context, mark Mark) (entries []Entry, _ error) {
	cut, err := t.readSince(ctx, mark, func(e Entry) { entries = append(entries, e) })
	if cut && err == nil {
		err = fmt.Errorf("more than %d MiB of errors were logged", maxSinceMark>>20)
	}
	return entries, err
}

func (t *Tracker) readSince(ctx context.Context, mark Mark, take func(Entry)) (cut bool, err error) {
	if mark.err != nil && !errors.Is(mark.err, ErrNoFolder) {
		return false, mark.err // older errors could not be told from new ones
	}
	err = t.eachLog(ctx, func(f *logFile) error {
		known, marked := mark.files[f.name]
		if !marked && !f.mayHold(mark.at.Add(-clockSlack)) {
			return nil // an old log, which is among the newest because another was deleted
		}
		from, err := f.locate(ctx, known)
		if err != nil || from == f.size {
			return err
		}
		cut = cut || f.size > from+maxSinceMark
		_, err = f.scan(ctx, from, min(f.size, from+maxSinceMark), nil, func(e Entry, _ int64) { take(e) })
		return err
	})
	return cut, err
}
