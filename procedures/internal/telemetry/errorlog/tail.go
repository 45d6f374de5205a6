package errorlog

import (
	"context"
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

	// restTime is how long a log must keep its size and time before we stop checking that it is the same log.
	restTime = time.Minute
)

// tail follows one log file.
type tail struct {
	read      position
	announced int64 // errors before it were events before we started

	history int64 // errors before it are too old to keep in memory

	skipped []span
	seen    logInfo // at the last look
	grewAt  time.Time
}

type span struct{ from, to int64 }

// A sighting is an entry of a log, and what is owed to it.
type sighting struct {
	Entry
	listed bool // it is to be kept in memory
	fresh  bool // it was never an event
}

// newTail decides where to start in a log that has no tail yet.
func (t *Tracker) newTail(ctx context.Context, f *logFile) (_ *tail, err error) {
	var followed tail
	saved, resumed := t.saved[f.name]
	if !resumed && f.name < t.latest {
		// An old log, which is among the newest again because another was deleted.
		followed.history = f.size
		followed.read, err = f.positionAt(ctx, f.size)
		return &followed, err
	}
	if followed.announced, err = f.locate(ctx, saved); err != nil {
		return nil, err
	}
	if t.saved == nil && f.name < NameFor(t.started) && NameFor(f.modified.Local()) < NameFor(t.started) {
		followed.announced = f.size // nothing before the very first day was missed
	}
	if !f.mayHold(t.horizon()) {
		followed.history = f.size
		followed.read, err = f.positionAt(ctx, followed.announced)
	}
	return &followed, err
}

// advance reads what was added to the file. It reports whether it left an
// exception that will have settled after settleTime.
func (t *tail) advance(ctx context.Context, f *logFile, visit func(sighting)) (settling bool, err error) {
	quiet := t.quietFor(f)
	if t.read.Offset == f.size && quiet > restTime {
		return false, nil
	}
	from, err := f.locate(ctx, t.read)
	if err != nil {
		return false, err
	}
	if from < t.read.Offset {
		*t = tail{seen: t.seen, grewAt: t.grewAt}
	}
	if f.size-from > maxCatchUp {
		if from, err = t.skip(ctx, f); err != nil {
			return false, err
		}
	}
	if from == f.size {
		return false, nil
	}
	end, err := f.scan(ctx, from, f.size, func(last record, text string) bool {
		need := patience(last, text)
		settling = quiet < need && need == settleTime
		return quiet < need
	}, t.sight(visit))
	if end > from {
		// The scan has just read these bytes, so this cannot fail, even if the scan then did.
		t.read, _ = f.positionAt(ctx, end)
	}
	return settling, err
}

// skip leaves all but the newest part of the log to backfill, and returns where that part starts.
func (t *tail) skip(ctx context.Context, f *logFile) (int64, error) {
	start, err := f.entryAfter(ctx, f.size-newestPart)
	if err != nil {
		return 0, err
	}
	read, err := f.positionAt(ctx, start)
	if err != nil {
		return 0, err
	}
	t.skipped, t.read = append(t.skipped, span{t.read.Offset, start}), read
	return start, nil
}

// backfill reads the next part of what advance skipped.
func (t *tail) backfill(ctx context.Context, f *logFile, visit func(sighting)) error {
	part := &t.skipped[0]
	to := min(part.to, part.from+chunkSize)
	end, err := f.scan(ctx, part.from, to, func(last record, _ string) bool {
		return to < part.to && last.start > 0
	}, t.sight(visit))
	if end == part.from && err == nil || end >= part.to {
		t.skipped = t.skipped[1:]
	} else {
		part.from = end
	}
	return err
}

func (t *tail) sight(visit func(sighting)) func(Entry, int64) {
	return func(e Entry, offset int64) {
		visit(sighting{Entry: e, listed: offset >= t.history, fresh: offset >= t.announced})
	}
}

// quietFor also goes by our own clock, since the file's may be another machine's.
func (t *tail) quietFor(f *logFile) time.Duration {
	if f.size != t.seen.size || !f.modified.Equal(t.seen.modified) {
		t.grewAt = time.Now()
	}
	t.seen = f.logInfo
	return max(time.Since(f.modified)-f.imprecision(), time.Since(t.grewAt))
}

// patience is how long the log must be quiet before its last record counts as whole.
func patience(last record, text string) time.Duration {
	switch {
	case !strings.HasSuffix(text, "\n"),
		last.form == exception && last.File == "",
		last.lacksReason(),
		last.form == leak && !strings.Contains(last.Message, leakEnd):
		return fragmentTime
	case last.form == exception, last.form == headed && len(last.heading.more) > 0:
		return settleTime
	}
	return 0
}
