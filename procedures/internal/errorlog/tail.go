package errorlog

import (
	"strings"
	"time"
)

const (
	// MaxCatchUp is the most that one look at a log reads. Of more than that,
	// the newest part is read at once and the rest is left to Backfill.
	MaxCatchUp = 32 << 20
	newestPart = 128 << 10

	// SourceMod writes an exception a line at a time, with nothing to mark its
	// end, so the last one is taken only once the file has been quiet.
	settleTime   = 20 * time.Millisecond
	fragmentTime = time.Second // for one that is plainly unfinished
)

// tail follows one log file.
type tail struct {
	read      position
	announced int64 // errors before it were events before we started

	// What an earlier day's log held when we first saw it counts only from today on.
	history int64
	today   time.Time

	skipped []span
	size    int64
	grewAt  time.Time
}

type span struct{ from, to int64 }

// visitor gets each entry once. It is fresh if it was never an event.
type visitor func(e Entry, fresh bool)

func newTail(f *logFile, name string, saved position, started time.Time) (*tail, error) {
	announced, err := f.locate(saved)
	t := &tail{announced: announced}
	if err != nil || name >= NameFor(started) {
		return t, err
	}
	t.history, t.today = f.size, Midnight(started)
	if f.modified.Before(t.today) {
		t.read, err = f.positionAt(f.size)
	}
	return t, err
}

// advance reads what was added to the file. It reports whether it left an
// exception that will have settled after settleTime.
func (t *tail) advance(f *logFile, visit visitor) (settling bool, err error) {
	from, err := f.locate(t.read)
	if err != nil {
		return false, err
	}
	if from < t.read.Offset {
		*t = tail{}
	}
	if from == f.size {
		return false, nil
	}
	if f.size-from > MaxCatchUp {
		newest, err := f.entryAfter(f.size - newestPart)
		if err != nil {
			return false, err
		}
		t.skipped, from = append(t.skipped, span{from, newest}), newest
	}

	quiet := t.quietFor(f)
	end, err := f.scan(from, f.size, func(last record, text string) bool {
		need := patience(last, text)
		settling = quiet < need && need == settleTime
		return quiet < need
	}, t.current(visit))
	read, checkErr := f.positionAt(end)
	t.read = read
	if err == nil {
		err = checkErr
	}
	return settling, err
}

// backfill reads the next part of what advance skipped.
func (t *tail) backfill(f *logFile, visit visitor) error {
	part := &t.skipped[0]
	to := min(part.to, part.from+chunkSize)
	end, err := f.scan(part.from, to, func(last record, _ string) bool {
		return to < part.to && last.start > 0
	}, t.current(visit))
	if end == part.from || end >= part.to {
		t.skipped = t.skipped[1:]
	} else {
		part.from = end
	}
	return err
}

func (t *tail) current(visit visitor) func(Entry, int64) {
	return func(e Entry, offset int64) {
		if offset >= t.history || !e.At.Before(t.today) {
			visit(e, offset >= t.announced)
		}
	}
}

// quietFor also goes by our own clock, since the file's may be another machine's.
func (t *tail) quietFor(f *logFile) time.Duration {
	if f.size != t.size {
		t.size, t.grewAt = f.size, time.Now()
	}
	return max(time.Since(f.modified), time.Since(t.grewAt))
}

// patience is how long the log must be quiet before its last record counts as whole.
func patience(last record, text string) time.Duration {
	switch {
	case !strings.HasSuffix(text, "\n"),
		last.form == exception && last.File == "",
		last.form == leak && !strings.Contains(last.Message, leakEnd):
		return fragmentTime
	case last.form == exception:
		return settleTime
	}
	return 0
}
