package observe

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
)

// logNotes explain what of the error logs a listing lacks. asked is when the call began.
func (t Tools) logNotes(listing errorlog.Listing, asked time.Time) (notes []string) {
	switch {
	case t.paths.SourceMod == "":
		notes = append(notes, "This server has no paths.gameRoot, so its error logs cannot be read; only errors from MCP_ReportError are listed.")
	case errors.Is(listing.Fault, errorlog.ErrNoFolder):
		notes = append(notes, "There is no folder "+gamefs.Join(t.paths.SourceMod, "logs")+", so no log was read; check that paths.gameRoot is the running game's folder.")
	case listing.Fault != nil:
		notes = append(notes, fmt.Sprintf("An error log cannot be read, so errors may be missing: %v.", listing.Fault))
	case listing.ReadAt.Before(asked):
		notes = append(notes, "The logs were not read to their end in time, so the latest errors may be missing; call again.")
	}
	if listing.Unread > 0 {
		notes = append(notes, fmt.Sprintf("The log is very large, and %d MiB of its older part is still being read; call again for whole counts.", listing.Unread>>20))
	}
	if listing.CutAt != "" {
		notes = append(notes, fmt.Sprintf("One call reads %d MiB of logs, which reached back into %s; give an earlier until for what came before.", errorlog.MaxSearch>>20, listing.CutAt))
	}
	if listing.Forgotten > 0 {
		notes = append(notes, fmt.Sprintf("%d older errors were forgotten, at the limit of %d places that fail.", listing.Forgotten, errorlog.MaxSites))
	}
	if listing.PassedOver > 0 {
		notes = append(notes, fmt.Sprintf("%d errors were passed over while capture was off; until: \"0s\" reads them from the logs.", listing.PassedOver))
	}
	if slices.ContainsFunc(listing.Groups, func(g errorlog.Group) bool { return g.TimeGuessed }) {
		notes = append(notes, "Some stamps do not tell their time to the second (timeGuessed); see LogTimeFormat in core.cfg.")
	}
	return notes
}

const maxCoreCfgBytes = 1 << 20

var loggingOff = regexp.MustCompile(`(?im)^\s*"?Logging"?\s+"?off\b`)

// loggingNote explains an empty log that is so because SourceMod writes none.
func (t Tools) loggingNote(ctx context.Context) string {
	if t.paths.SourceMod == "" {
		return ""
	}
	// Without the file, SourceMod logs.
	content, _ := gamefs.ReadFile(ctx, t.fsys, gamefs.At(gamefs.Join(t.paths.SourceMod, "configs/core.cfg")), maxCoreCfgBytes)
	if loggingOff.Match(content) {
		return `SourceMod logs no errors, because configs/core.cfg has "Logging" "off".`
	}
	return ""
}
