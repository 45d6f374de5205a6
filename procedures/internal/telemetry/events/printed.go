package events

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

const (
	// maxPrintedLines is how many of a plugin's latest MCP_Print lines are kept.
	maxPrintedLines = 100
	maxPrinters     = 256
)

// printed keeps each plugin's output apart, so that no other events push it out.
type printed struct {
	mu       sync.Mutex
	printers []*printer // the longest silent first
}

type printer struct {
	plugin  string
	lines   []string
	dropped int
}

// Printed returns the latest lines that a plugin gave to MCP_Print, and how
// many came before them. They are kept in memory only.
func (f *Feed) Printed(name plugin.Name) (lines []string, dropped int) {
	f.printed.mu.Lock()
	defer f.printed.mu.Unlock()
	for _, p := range f.printed.printers {
		if name.Matches(p.plugin) {
			return slices.Clone(p.lines), p.dropped
		}
	}
	return nil, 0
}

func (all *printed) add(payload json.RawMessage) {
	var line struct{ Plugin, Text string }
	if json.Unmarshal(payload, &line) != nil {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	p := &printer{plugin: line.Plugin}
	if i := slices.IndexFunc(all.printers, func(p *printer) bool { return p.plugin == line.Plugin }); i >= 0 {
		p = all.printers[i]
		all.printers = slices.Delete(all.printers, i, i+1)
	}
	all.printers = append(all.printers[max(0, len(all.printers)-maxPrinters+1):], p)
	if len(p.lines) == maxPrintedLines {
		p.lines, p.dropped = p.lines[1:], p.dropped+1
	}
	p.lines = append(p.lines, line.Text)
}
