package errorlog

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

const (
	// followedFiles covers midnight, and a game whose clock is a day from ours.
	followedFiles = 3

	nameLayout = "errors_20060102.log"

	// A folder with more entries than smallFolder is listed once in relistInterval.
	smallFolder    = 200
	relistInterval = time.Minute
)

// ErrNoFolder means that the folder of the logs is not there, which SourceMod always makes.
var ErrNoFolder = errors.New("the folder of the logs does not exist")

// NameFor is the file in which SourceMod logs a day's errors.
func NameFor(day time.Time) string { return day.Format(nameLayout) }

// logInfo is an error log as its folder shows it.
type logInfo struct {
	name     string
	day      time.Time // by the game's clock
	size     int64
	modified time.Time
}

// mayHold reports whether the log can have errors from a time on. The game's
// clock may be behind ours, which shows in a log that changed after its day.
func (l logInfo) mayHold(since time.Time) bool {
	since = since.Local()
	return l.name >= NameFor(since) || l.name >= NameFor(since.AddDate(0, 0, -1)) && !l.modified.Before(since)
}

// imprecision is how much later than modified the last change may have been.
func (l logInfo) imprecision() time.Duration { return gamefs.Tick(l.modified) }

// folder finds the error logs. Years of other logs can lie beside them.
type folder struct {
	fsys gamefs.FS
	path string // empty if the server has none

	mu       sync.Mutex
	known    []logInfo
	relistAt time.Time
}

// logs returns the error logs, oldest first. In a small folder that is one call.
func (f *folder) logs(ctx context.Context) (logs []logInfo, err error) {
	if f.path == "" {
		return nil, nil
	}
	f.mu.Lock()
	logs, relistAt := f.known, f.relistAt
	f.mu.Unlock()
	if time.Now().Before(relistAt) {
		logs, err = f.refresh(ctx, logs)
	} else {
		logs, relistAt, err = f.list(ctx)
	}
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.known, f.relistAt = logs, relistAt
	return logs, nil
}

// lastSeen returns what logs last returned.
func (f *folder) lastSeen() []logInfo {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.known
}

func (f *folder) list(ctx context.Context) (logs []logInfo, relistAt time.Time, _ error) {
	entries, err := f.fsys.List(ctx, gamefs.At(f.path))
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrNoFolder
	}
	if err != nil {
		return nil, relistAt, err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "errors_") {
			continue
		}
		if logs, err = f.appendLog(ctx, logs, entry.Name(), entry); err != nil {
			return nil, relistAt, err
		}
	}
	if len(entries) > smallFolder {
		relistAt = time.Now().Add(relistInterval)
	}
	return logs, relistAt, nil
}

// refresh looks only at the logs that the game can be writing now.
func (f *folder) refresh(ctx context.Context, known []logInfo) (logs []logInfo, err error) {
	now := time.Now()
	names := []string{NameFor(now.AddDate(0, 0, -1)), NameFor(now), NameFor(now.AddDate(0, 0, 1))}
	if last := len(known) - 1; last >= 0 && !slices.Contains(names, known[last].name) {
		names = append(names, known[last].name)
	}
	logs = slices.DeleteFunc(slices.Clone(known), func(log logInfo) bool { return slices.Contains(names, log.name) })
	for _, name := range names {
		if logs, err = f.appendLog(ctx, logs, name, nil); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(logs, func(a, b logInfo) int { return strings.Compare(a.name, b.name) })
	return logs, nil
}

// appendLog adds the named file if it is an error log. It asks for info if that is missing, or is a link's.
func (f *folder) appendLog(ctx context.Context, logs []logInfo, name string, info fs.FileInfo) (_ []logInfo, err error) {
	day, notLog := time.ParseInLocation(nameLayout, name, time.Local)
	if notLog == nil && (info == nil || info.Mode()&fs.ModeSymlink != 0) {
		info, err = f.fsys.Stat(ctx, f.nameOf(name))
	}
	if notLog == nil && err == nil && info.Mode().IsRegular() {
		logs = append(logs, logInfo{name: name, day: day, size: info.Size(), modified: info.ModTime()})
	}
	return logs, unlessMissing(err)
}

func (f *folder) nameOf(log string) gamefs.Name { return gamefs.Name{Root: f.path, Rel: log} }

func (f *folder) open(log logInfo) *logFile {
	return &logFile{logInfo: log, fsys: f.fsys, path: f.nameOf(log.name)}
}

// newest returns the logs that are followed.
func newest(logs []logInfo) []logInfo { return logs[max(0, len(logs)-followedFiles):] }

// unlessMissing passes over a log that has been deleted.
func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
