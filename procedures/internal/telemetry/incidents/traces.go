package incidents

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/pluginfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
)

const (
	// ShortlyBefore is how long before the game was last seen a change or an error counts as evidence.
	ShortlyBefore = 30 * time.Minute
	// newFor is how long a plugin's file counts as new.
	newFor = 24 * time.Hour
	// tracingTime keeps a remote folder that went down with the game from holding up the news.
	tracingTime = 5 * time.Second

	maxListed     = 10
	maxChanges    = 200
	maxRunsBytes  = 64 << 10
	maxPluginDirs = 50
)

// Traces are the evidence that must be taken at once, because later work changes it.
type Traces struct {
	// ChangedPlugins were changed through us shortly before, and NewPlugins by anyone in the day before. Both are newest first.
	ChangedPlugins []string
	NewPlugins     []DatedFile
	// ConsoleBytes is the size that console.log had when the game started again, if that is known.
	ConsoleBytes int64
	// LogBytes is the size of each log when the incident was noticed.
	LogBytes map[string]int64
	// Incomplete means that something could not be read.
	Incomplete bool
}

// A DatedFile is a file and when it was last written.
type DatedFile struct {
	File       string    `json:"file"`
	ModifiedAt time.Time `json:"modifiedAt"`
}

// Folders are the game's. One that is not configured is empty.
type Folders struct {
	FS                       gamefs.FS
	Game, SourceMod, Plugins string
}

// From is the start of the time that an incident's evidence covers.
func (i Incident) From() time.Time { return i.LastSeenAt.Add(-ShortlyBefore) }

func (w *Watch) trace(ctx context.Context, i *Incident) {
	ctx, cancel := context.WithTimeout(ctx, tracingTime)
	defer cancel()
	var faults [3]error
	i.Traces.ChangedPlugins, faults[0] = w.changedPlugins(ctx, *i)
	i.Traces.NewPlugins, faults[1] = w.opts.Folders.newPlugins(ctx, i.LastSeenAt.Add(-newFor), i.At)
	i.Traces.LogBytes, faults[2] = w.opts.Folders.logSizes(ctx)
	i.Traces.Incomplete = errors.Join(faults[:]...) != nil
}

func (w *Watch) changedPlugins(ctx context.Context, i Incident) (files []string, _ error) {
	filter := history.Filter{Since: i.From(), Until: i.At, Limit: maxChanges}
	changes, _, err := w.opts.History.List(ctx, filter, func(_, _ string) bool { return false })
	seen := map[string]bool{}
	for _, change := range changes {
		for _, part := range append(change.Others, history.Part{Path: change.Path, Action: change.Action}) {
			folder, file := path.Split(filepath.ToSlash(part.Path))
			if !pluginfile.Is(file) || seen[file] || strings.Contains(folder, "/plugins/disabled/") {
				continue
			}
			// One that was taken away before the game started had no part in this run.
			if seen[file] = true; part.Action != history.Deleted || change.At.After(i.Run.StartedAt) {
				files = append(files, file)
			}
		}
	}
	return files, err
}

// list takes a folder that is missing, or not configured, for an empty one.
func (f Folders) list(ctx context.Context, root, rel string) ([]fs.FileInfo, error) {
	if root == "" {
		return nil, nil
	}
	files, err := f.FS.List(ctx, gamefs.Name{Root: root, Rel: rel})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return files, err
}

func (f Folders) newPlugins(ctx context.Context, from, to time.Time) (found []DatedFile, _ error) {
	dirs := []string{"."}
	for n := 0; n < len(dirs) && n < maxPluginDirs; n++ { // dirs grows meanwhile
		files, err := f.list(ctx, f.Plugins, dirs[n])
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			name := path.Join(dirs[n], file.Name())
			if file.IsDir() && file.Name() != "disabled" {
				dirs = append(dirs, name)
			} else if pluginfile.Is(file.Name()) {
				found = append(found, DatedFile{name, file.ModTime().UTC()})
			}
		}
	}
	return newestBetween(found, from, to), nil
}

// Dumps returns the crash dumps of an incident's time: Accelerator's, and the game's own.
func (f Folders) Dumps(ctx context.Context, i Incident) (found []DatedFile, fault error) {
	for _, dir := range []gamefs.Name{{Root: f.SourceMod, Rel: "data/dumps"}, {Root: f.Game}, {Root: f.aboveGame()}} {
		files, err := f.list(ctx, dir.Root, dir.Rel)
		fault = errors.Join(fault, err)
		for _, file := range files {
			name := file.Name()
			if !file.IsDir() && (strings.HasSuffix(name, "dmp") || name == "core" || strings.HasPrefix(name, "core.")) {
				found = append(found, DatedFile{dir.Child(name).String(), file.ModTime().UTC()})
			}
		}
	}
	return newestBetween(found, i.LastSeenAt.Add(-Interval), i.At.Add(time.Minute)), fault
}

// aboveGame is where srcds is installed, and runs.
func (f Folders) aboveGame() string {
	if f.Game == "" {
		return ""
	}
	return path.Dir(f.Game)
}

func newestBetween(files []DatedFile, from, to time.Time) []DatedFile {
	files = slices.DeleteFunc(files, func(f DatedFile) bool { return f.ModifiedAt.Before(from) || f.ModifiedAt.After(to) })
	slices.SortStableFunc(files, func(a, b DatedFile) int { return b.ModifiedAt.Compare(a.ModifiedAt) })
	return files[:min(len(files), maxListed)]
}

// recorded finds a run in the bridge plugin's files. It returns the zero run if they cannot be read.
func (f Folders) recorded(ctx context.Context, id string) run {
	if id == "" {
		return run{}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	files, _ := f.list(ctx, f.SourceMod, "data")
	for _, file := range files {
		if isRecord, _ := path.Match("mcp_bridge.*.runs", file.Name()); !isRecord {
			continue
		}
		text, _ := gamefs.ReadFile(ctx, f.FS, gamefs.Name{Root: f.SourceMod, Rel: "data/" + file.Name()}, maxRunsBytes)
		for _, r := range parseRuns(string(text), 0) {
			if r.ID == id {
				return r
			}
		}
	}
	return run{}
}
