package errorlog

import (
	"strings"
	"time"
)

const (
	// maxCatchUp is the most that one look at a log reads. Of more than that,
	// the newest part is read at once and the rest is left to Backfill.
	maxCatchUp = 32 << 20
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

	// What an earlier day's log held when we first saw it is listed only from today on.
	history int64
	today   time.Time

	skipped []span
	size    int64
	grewAt  time.Time
}

type span struct{ from, to int64 }

// A sighting is an entry of a log, and what is owed to it.
type sighting struct {
	Entry
	listed bool // it is not from a day before we started
	fresh  bool // it was never an event
}

// newTail decides where to start in a log that has no tail yet.
func (t *Tracker) newTail(name string, f *logFile) (_ *tail, err error) {
	var followed tail
	saved, resumed := t.saved[name]
	if !resumed && name < t.latest {
		// An old log, which is among the newest again because another was deleted.
		followed.read, err = f.positionAt(f.size)
		return &followed, err
	}
	if followed.announced, err = f.locate(saved); err != nil || name >= NameFor(t.started) {
		return &followed, err
	}
	followed.history, followed.today = f.size, Midnight(t.started)
	if f.modified.Before(followed.today) {
		if t.saved == nil { // nothing before the very first day was missed
			followed.announced = f.size
		}
		followed.read, err = f.positionAt(followed.announced)
	}
	return &followed, err
}

// advance reads what was added to the file. It reports whether it left an
// exception that will have settled after settleTime.
func (t *tail) advance(f *logFile, visit func(sighting)) (settling bool, err error) {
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
	if f.size-from > maxCatchUp {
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
	}, t.sight(visit))
	read, checkErr := f.positionAt(end)
	t.read = read
	if err == nil {
		err = checkErr
	}
	return settling, err
}

// backfill reads the next part of what advance skipped.
func (t *tail) backfill(f *logFile, visit func(sighting)) error {
	part := &t.skipped[0]
	to := min(part.to, part.from+chunkSize)
	end, err := f.scan(part.from, to, func(last record, _ string) bool {
		return to < part.to && last.start > 0
	}, t.sight(visit))
	if end == part.from || end >= part.to {
		t.skipped = t.skipped[1:]
	} else {
		part.from = end
	}
	return err
}

func (t *tail) sight(visit func(sighting)) func(Entry, int64) {
	return func(e Entry, offset int64) {
		visit(sighting{Entry: e, listed: offset >= t.history || !e.At.Before(t.today), fresh: offset >= t.announced})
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
