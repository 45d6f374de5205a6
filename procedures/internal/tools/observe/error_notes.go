package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
)

// logFaultNote explains why the error logs were not read.
func (t Tools) logFaultNote(fault error) string {
	switch {
	case t.paths.SourceMod == "":
		return "This server has no paths.gameRoot, so its error logs cannot be read; only errors from MCP_ReportError are listed."
	case errors.Is(fault, errorlog.ErrNoFolder):
		return "There is no folder " + gamefs.Join(t.paths.SourceMod, "logs") + ", so no log was read; check that paths.gameRoot is the running game's folder."
	case fault != nil:
		return fmt.Sprintf("An error log cannot be read, so errors may be missing: %v.", fault)
	}
	return ""
}

// logNotes explain what of the error logs a listing lacks. asked is when the call began.
func (t Tools) logNotes(listing errorlog.Listing, asked time.Time) []string {
	notes := []string{t.logFaultNote(listing.Fault)}
	if listing.ReadAt.Before(asked) {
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

// loggingNote explains an empty log that is so because SourceMod writes none.
func (t Tools) loggingNote(ctx context.Context) string {
	if t.paths.SourceMod != "" && errorlog.LoggingIsOff(ctx, t.fsys, t.paths.SourceMod) {
		return `SourceMod logs no errors, because configs/core.cfg has "Logging" "off".`
	}
	return ""
}

// noErrorsNotes explain why a plugin may seem to have no errors.
func (t Tools) noErrorsNotes(ctx context.Context, filter errorlog.Filter) []string {
	var failing []string
	mention := ""
	for _, group := range t.errors.List(errorlog.Filter{}).Groups {
		failing = append(failing, group.Plugin)
		// SourceMod blames no plugin for a missing phrase file, which is mostly named after one.
		named := strings.Contains(strings.ToLower(group.Message), `"`+strings.ToLower(filter.Plugin.Stem())+".")
		if group.Plugin == "" && named && !group.LastAt.Before(filter.Since) {
			mention = "An error that blames no plugin names a file of this name; call without plugin to see it."
		}
	}
	return []string{t.pluginNote(ctx, filter.Plugin, failing), mention}
}
