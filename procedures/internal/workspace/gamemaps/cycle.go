package gamemaps

import (
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

// The statuses of an [Entry].
const (
	Present  = "installed"
	Missing  = "missing"
	Workshop = "workshop"
	Unknown  = "unknown"
)

// An Entry is one line of the map cycle.
type Entry struct {
	Line    int    `json:"line"`
	Map     string `json:"map"`
	Status  string `json:"status" jsonschema_description:"installed, missing, workshop (the game downloads it; the id is not checked), or unknown if not every map could be listed."`
	Nearest string `json:"nearest,omitempty" jsonschema_description:"The installed map that was most likely meant."`
	Warning string `json:"warning,omitempty" jsonschema_description:"Why the line may be skipped, even if its map is there."`
}

// parseCycle follows SourceMod, which trims each line, skips those that start
// with // or ;, and takes all of any other line for a map's name.
func parseCycle(text string) []Entry {
	text, hasBOM := strings.CutPrefix(text, textfile.BOM)
	entries := []Entry{}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == ';' || strings.HasPrefix(line, "//") {
			continue
		}
		word, _, _ := strings.Cut(strings.Fields(line)[0], "//")
		bare := strings.Trim(word, `";,`)
		entry := Entry{Line: i + 1, Map: strings.ReplaceAll(trimExtension(bare), `\`, "/")}
		switch {
		case hasBOM && i == 0:
			entry.Warning = "SourceMod takes the file's byte order mark for part of this name: put an empty line first"
		case bare != line:
			entry.Warning = "SourceMod takes the whole line for the name: leave only the name, and give a comment a line of its own"
		case trimExtension(bare) != bare:
			entry.Warning = "the game adds .bsp by itself: leave it out"
		}
		entries = append(entries, entry)
	}
	return entries
}

// Check says of each entry whether it names a map.
func (i Installed) Check(entries []Entry) {
	for n := range entries {
		entry := &entries[n]
		switch spelt, found := i.byLowerCase[strings.ToLower(entry.Map)]; {
		case found:
			entry.Status = Present
			if spelt != entry.Map && entry.Warning == "" {
				entry.Warning = "the map is spelt " + spelt + ", and case can matter on Linux"
			}
		case isWorkshop(entry.Map):
			entry.Status = Workshop
		case !i.whole:
			entry.Status = Unknown
		default:
			entry.Status = Missing
			entry.Nearest, _ = i.Nearest(entry.Map)
		}
	}
}
