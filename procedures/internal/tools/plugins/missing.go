package plugins

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/needs"
)

// missing returns all that the server lacks, for a build whose load failed for
// want of something. It adds to the reason if the server cannot be asked.
func (t Tools) missing(ctx context.Context, build []byte, reason string) (_ []needs.Need, fullReason string) {
	if !needs.IsUnmet(reason) {
		return nil, reason
	}
	missing, err := needs.Missing(ctx, t.scripts, t.api, build)
	if err != nil {
		reason += ". More may be missing, but that could not be checked: " + err.Error()
	}
	return missing, reason
}

// withMissing is [Tools.missing] for the load or reload of an installed file.
func (t Tools) withMissing(ctx context.Context, file string, out Change) Change {
	if !needs.IsUnmet(out.Error) {
		return out
	}
	if slot, err := t.rollouts.Locate(ctx, file); err == nil {
		build, _ := slot.Path.Read(ctx) // missing says so if there is no build
		out.Missing, out.Error = t.missing(ctx, build, out.Error)
	}
	return out
}
