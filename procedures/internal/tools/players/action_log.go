package players

import (
	"context"
	"path"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// mostLogBytes is far more than SourceMod logs while one command runs.
const mostLogBytes = 1 << 20

// followLog returns a function that gives what has since been added to SourceMod's
// logs of admin actions. What cannot be read is left out.
func (t Tools) followLog(ctx context.Context) func(context.Context) string {
	before, readable := t.logSizes(ctx)
	return func(ctx context.Context) string {
		if !readable { // old lines could not be told from new ones
			return ""
		}
		var added strings.Builder
		now, _ := t.logSizes(ctx)
		for name, size := range now {
			if size > before[name] {
				text, _ := gamefs.ReadRange(ctx, t.fsys, t.logs().Child(name), before[name], mostLogBytes)
				added.Write(text)
			}
		}
		return added.String()
	}
}

func (t Tools) logs() gamefs.Name { return gamefs.At(gamefs.Join(t.sourceMod, "logs")) }

func (t Tools) logSizes(ctx context.Context) (sizes map[string]int64, readable bool) {
	if t.sourceMod == "" {
		return nil, false
	}
	files, err := t.fsys.List(gamefs.Afresh(ctx), t.logs())
	sizes = map[string]int64{}
	for _, file := range files {
		if isActionLog, _ := path.Match("L[0-9]*.log", file.Name()); isActionLog {
			sizes[file.Name()] = file.Size()
		}
	}
	return sizes, err == nil
}
