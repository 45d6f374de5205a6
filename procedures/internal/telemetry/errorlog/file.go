package errorlog

import (
	"context"
	"hash/crc32"
	"io"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

const (
	chunkSize = 256 << 10
	checkSize = 256
	// endSize is enough of the end of a log to hold its last stamp.
	endSize = 2 * maxMessage
	// clockSlack allows for a log on a file system that has its own clock.
	clockSlack = time.Minute
)

// logFile is one look at a log. Each read may be a round trip, so it keeps
// what it last read, and a look at a log that has grown a little takes one.
type logFile struct {
	logInfo
	fsys gamefs.FS
	path gamefs.Name

	window      string
	windowStart int64
	shift       *time.Duration
}

// text returns the bytes between two offsets, or fewer if the log has shrunk.
func (f *logFile) text(ctx context.Context, from, to int64) (string, error) {
	from, to = max(0, from), min(to, f.size)
	if from >= to {
		return "", nil
	}
	if from < f.windowStart || to > f.windowStart+int64(len(f.window)) {
		start, end := max(0, min(from-checkSize, f.size-endSize)), to
		if f.size-start <= chunkSize {
			end = f.size
		}
		if err := f.fetch(ctx, start, end); err != nil {
			return "", err
		}
	}
	length := int64(len(f.window))
	return f.window[min(from-f.windowStart, length):min(to-f.windowStart, length)], nil
}

// fetch moves the window. It knows the size, so it spares a large log the copying of [gamefs.ReadRange].
func (f *logFile) fetch(ctx context.Context, start, end int64) error {
	content, err := f.fsys.Open(ctx, f.path, start)
	if err != nil {
		return err
	}
	defer content.Close()
	var text strings.Builder
	text.Grow(int(end - start))
	if _, err := io.Copy(&text, io.LimitReader(content, end-start)); err != nil {
		return err
	}
	f.window, f.windowStart = text.String(), start
	return nil
}

// position is a place in a log, with a checksum of the bytes before it. That
// tells a log which has grown from one that was emptied and has grown again.
type position struct {
	Offset int64  `json:"offset"`
	Check  uint32 `json:"check"`
}

func (f *logFile) positionAt(ctx context.Context, offset int64) (position, error) {
	before, err := f.text(ctx, offset-checkSize, offset)
	return position{Offset: offset, Check: crc32.ChecksumIEEE([]byte(before))}, err
}

// locate returns p's offset, or 0 if the file is no longer the one that p was taken in.
func (f *logFile) locate(ctx context.Context, p position) (int64, error) {
	if p.Offset > f.size {
		return 0, nil
	}
	if now, err := f.positionAt(ctx, p.Offset); err != nil || now != p {
		return 0, err
	}
	return p.Offset, nil
}

// entryAfter returns where the first entry after offset starts.
func (f *logFile) entryAfter(ctx context.Context, offset int64) (int64, error) {
	text, err := f.text(ctx, offset, min(f.size, offset+chunkSize/16))
	line := strings.Index(text, "\nL ") + 1
	return offset + int64(line+skipFragment(text[line:])), err
}

// zoneShift is how far the game's clock is behind ours in time zones, as when it runs
// in a container on UTC. The last stamp in a log was written when the file last changed.
func (f *logFile) zoneShift(ctx context.Context) (time.Duration, error) {
	if f.shift != nil {
		return *f.shift, nil
	}
	text, err := f.text(ctx, f.size-endSize, f.size)
	if err != nil {
		return 0, err
	}
	p := parser{day: f.day}
	for line := range strings.Lines(text) {
		p.unstamp(line)
	}
	behind := f.modified.Sub(p.stamp.at)
	shift := behind.Round(15 * time.Minute)
	if p.stamp.guessed || (behind-shift).Abs() > 2*time.Second+f.imprecision() || shift.Abs() >= 24*time.Hour {
		shift = 0
	}
	f.shift = &shift
	return shift, nil
}

// scan visits the entries from one offset to another, a chunk at a time, and
// returns where it stopped. If the last entry may still be written to, wait
// says so, and the scan stops before it.
func (f *logFile) scan(ctx context.Context, from, to int64, wait func(last record, text string) bool, visit func(Entry, int64)) (int64, error) {
	shift, err := f.zoneShift(ctx)
	lastChange := f.modified.Add(f.imprecision())
	unstamped := parser{day: f.day, stamp: stamp{at: lastChange.Add(-shift), guessed: true}}
	for err == nil && from < to {
		var text string
		if text, err = f.text(ctx, from, min(to, from+chunkSize)); err != nil || text == "" {
			break
		}
		final := from+int64(len(text)) == to
		used := scanChunk(text, unstamped, func(last record) bool {
			if final {
				return wait != nil && wait(last, text)
			}
			return last.start > 0
		}, func(r record) {
			// A message can quote a stamp, and one from the future would stay the latest error.
			if r.At = r.At.Add(shift); r.At.After(lastChange.Add(clockSlack)) || r.TimeGuessed && r.At.After(lastChange) {
				r.At, r.TimeGuessed = f.modified.Truncate(time.Second), true
			}
			visit(r.Entry, from+int64(r.start))
		})
		from += int64(used)
		if final {
			break
		}
	}
	return from, err
}

// scanChunk visits the records in text and returns how many bytes it used. It
// leaves the last record for the next chunk if leave says so. An unfinished last
// line counts as part of that record, for it may turn out to continue it.
func scanChunk(text string, p parser, leave func(record) bool, visit func(record)) int {
	skipped := skipFragment(text)
	whole := max(skipped, strings.LastIndexByte(text, '\n')+1)
	last := record{start: whole}
	for r := range p.records(text[skipped:whole]) {
		if last.form != none {
			visit(last)
		}
		last = r
		last.start += skipped
	}
	if leave(last) {
		return last.start
	}
	for r := range p.records(text[last.start:]) {
		r.start += last.start
		visit(r)
	}
	return len(text)
}
