package errorlog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"
)

// followedFiles covers midnight, and a game whose clock is a day from ours.
const followedFiles = 3

var logName = regexp.MustCompile(`^errors_\d{8}\.log$`)

// NameFor is the file in which SourceMod logs a day's errors.
func NameFor(day time.Time) string {
	return day.Format("errors_20060102.log")
}

// Midnight returns when the day of at began, and with it that day's log.
func Midnight(at time.Time) time.Time {
	year, month, day := at.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, at.Location())
}

// folder finds the newest error logs. Years of logs can lie beside them, so it
// lists the folder only when that has changed.
type folder struct {
	path string

	mu      sync.Mutex
	names   []string
	changed time.Time
}

// newest returns the names of the latest error logs, oldest first. A missing folder has none.
func (f *folder) newest() ([]string, error) {
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if info.ModTime().Equal(f.changed) {
		return f.names, nil
	}
	entries, err := os.ReadDir(f.path)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if entry.Type().IsRegular() && logName.MatchString(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	f.names = names[max(0, len(names)-followedFiles):]
	// A further change could still get the same time from a coarse file system.
	if time.Since(info.ModTime()).Abs() > 2*time.Second {
		f.changed = info.ModTime()
	}
	return f.names, nil
}

func (f *folder) open(name string) (*logFile, error) {
	return openLog(filepath.Join(f.path, name))
}
