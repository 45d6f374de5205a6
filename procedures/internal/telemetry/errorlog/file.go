package errorlog

import (
	"errors"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"time"
)

const (
	chunkSize = 256 << 10
	checkSize = 256
	// clockSlack allows for a log on a file system that has its own clock.
	clockSlack = time.Minute
)

// logFile is a log as it was when opened. It is closed after each look, so
// that Windows lets its owner delete it.
type logFile struct {
	*os.File
	size     int64
	modified time.Time
}

func openLog(path string) (*logFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &logFile{File: file, size: info.Size(), modified: info.ModTime()}, nil
}

func (f *logFile) text(from, to int64) (string, error) {
	from = max(0, from)
	buffer := make([]byte, max(0, to-from))
	n, err := f.ReadAt(buffer, from)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(buffer[:n]), err
}

// position is a place in a log, with a checksum of the bytes before it. That
// tells a log which has grown from one that was emptied and has grown again.
type position struct {
	Offset int64  `json:"offset"`
	Check  uint32 `json:"check"`
}

func (f *logFile) positionAt(offset int64) (position, error) {
	before, err := f.text(offset-checkSize, offset)
	return position{Offset: offset, Check: crc32.ChecksumIEEE([]byte(before))}, err
}

// locate returns p's offset, or 0 if the file is no longer the one that p was taken in.
func (f *logFile) locate(p position) (int64, error) {
	if p.Offset > f.size {
		return 0, nil
	}
	if now, err := f.positionAt(p.Offset); err != nil || now != p {
		return 0, err
	}
	return p.Offset, nil
}

// entryAfter returns where the first entry after offset starts.
func (f *logFile) entryAfter(offset int64) (int64, error) {
	text, err := f.text(offset, min(f.size, offset+chunkSize/16))
	line := strings.Index(text, "\nL ") + 1
	return offset + int64(line+skipFragment(text[line:])), err
}

// zoneShift is how far the game's clock is behind ours in time zones, as when it runs
// in a container on UTC. The last stamp in a log was written when the file last changed.
func (f *logFile) zoneShift() (time.Duration, error) {
	text, err := f.text(f.size-2*maxMessage, f.size)
	var p parser
	for line := range strings.Lines(text) {
		p.unstamp(line)
	}
	behind := f.modified.Sub(p.at)
	shift := behind.Round(15 * time.Minute)
	if (behind-shift).Abs() > 2*time.Second || shift.Abs() > 26*time.Hour {
		return 0, err
	}
	return shift, err
}

// scan visits the entries from one offset to another, a chunk at a time, and
// returns where it stopped. If the last entry may still be written to, wait
// says so, and the scan stops before it.
func (f *logFile) scan(from, to int64, wait func(last record, text string) bool, visit func(Entry, int64)) (int64, error) {
	shift, err := f.zoneShift()
	for err == nil && from < to {
		var text string
		if text, err = f.text(from, min(to, from+chunkSize)); err != nil || text == "" {
			break
		}
		final := from+int64(len(text)) == to
		used := scanChunk(text, f.modified.Add(-shift), func(last record) bool {
			if final {
				return wait != nil && wait(last, text)
			}
			return last.start > 0
		}, func(r record) {
			// A message can quote a stamp, and one from the future would stay the latest error.
			if r.At = r.At.Add(shift); r.At.After(f.modified.Add(clockSlack)) {
				r.At = f.modified.Truncate(time.Second)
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
func scanChunk(text string, at time.Time, leave func(record) bool, visit func(record)) int {
	skipped := skipFragment(text)
	whole := max(skipped, strings.LastIndexByte(text, '\n')+1)
	last := record{start: whole}
	for r := range records(text[skipped:whole], at) {
		if last.form != none {
			visit(last)
		}
		last = r
		last.start += skipped
	}
	if leave(last) {
		return last.start
	}
	for r := range records(text[last.start:], at) {
		r.start += last.start
		visit(r)
	}
	return len(text)
}
