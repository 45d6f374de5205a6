package incidents

import (
	"context"
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

const (
	consoleLog   = "console.log"
	tailBytes    = 64 << 10
	maxTailLines = 60
	maxLineBytes = 300
)

// A LogEnd is the last lines that a log had at the time of an incident.
type LogEnd struct {
	File       string    `json:"file"`
	ModifiedAt time.Time `json:"modifiedAt,omitzero" jsonschema_description:"If this is long before the incident, so are the lines."`
	Lines      []string  `json:"lines,omitempty" brief:"newest"`
	Note       string    `json:"note,omitempty"`
}

// logs are the files that a dying game may write to. srcds_run keeps its debug.log where it runs.
func (f Folders) logs() (names []gamefs.Name) {
	if f.Game == "" {
		return nil
	}
	return []gamefs.Name{
		{Root: f.Game, Rel: "sourcemod_fatal.log"}, {Root: f.Game, Rel: consoleLog},
		{Root: f.Game, Rel: "debug.log"}, {Root: f.aboveGame(), Rel: "debug.log"},
	}
}

func (f Folders) logSizes(ctx context.Context) (sizes map[string]int64, fault error) {
	sizes = map[string]int64{}
	for _, name := range f.logs() {
		if info, err := f.FS.Stat(ctx, name); err == nil {
			sizes[name.String()] = info.Size()
		} else if !errors.Is(err, fs.ErrNotExist) {
			fault = errors.Join(fault, err)
		}
	}
	return sizes, fault
}

// LogEnds reads the logs up to where they stood at an incident. We keep no copy
// of their text, which can hold anything, so a log that was since replaced says so.
func (f Folders) LogEnds(ctx context.Context, i Incident, mask func(string) string) (ends []LogEnd) {
	for _, name := range f.logs() {
		size, existed := i.Traces.LogBytes[name.String()]
		if name.Rel == consoleLog && i.Traces.ConsoleBytes > 0 {
			size = i.Traces.ConsoleBytes // what follows is the next run's
		}
		info, err := f.FS.Stat(ctx, name)
		if err == nil && i.Ongoing() {
			size, existed = info.Size(), true
		}
		if !existed {
			continue
		}
		end := LogEnd{File: name.String()}
		if err == nil && info.Size() >= size {
			end.ModifiedAt = info.ModTime().UTC()
			end.Lines, err = f.linesBefore(ctx, name, size, mask)
		} else if err == nil || errors.Is(err, fs.ErrNotExist) {
			err = errors.New("it has since been deleted or emptied")
		}
		if err != nil {
			end.Note = "It cannot be read: " + err.Error()
		}
		ends = append(ends, end)
	}
	return ends
}

func (f Folders) linesBefore(ctx context.Context, name gamefs.Name, end int64, mask func(string) string) ([]string, error) {
	start := max(0, end-tailBytes)
	data, err := gamefs.ReadRange(ctx, f.FS, name, start, int(end-start))
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(data), "\uFFFD"), func(r rune) bool { return r == '\n' || r == '\r' })
	if start > 0 && len(lines) > 0 {
		lines = lines[1:] // it starts mid-line
	}
	lines = slices.DeleteFunc(lines, isLinkTraffic.MatchString)
	lines = lines[max(0, len(lines)-maxTailLines):]
	for n, line := range lines {
		lines[n] = textfile.Cut(mask(line), maxLineBytes, "…")
	}
	return lines, err
}

// isLinkTraffic matches our own RCON exchanges, which would crowd out the rest and can hold an encoded secret.
var isLinkTraffic = regexp.MustCompile(`mcp_bridge_(rpc|more|poll) |^<\w+>[+=.!].*\$$`)
