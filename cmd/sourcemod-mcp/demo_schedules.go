package main

import (
	"context"
	"fmt"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

// scheduleDemoJobs gives the Schedules page one job that soon runs, and one that is soon skipped.
func scheduleDemoJobs(ctx context.Context, app *procedures.App) error {
	type fields = map[string]any
	for _, job := range []fields{
		{"name": "Rules", "cron": "*/5 * * * *", "tool": "moderate", "arguments": fields{"action": "say", "message": "Be kind, and push the cart."}},
		{"name": "Back to Badlands", "cron": "* * * * *", "tool": "moderate", "arguments": fields{"action": "change_map", "map": "cp_badlands"}, "onlyWhenEmpty": true, "confirm": true},
	} {
		if _, err := callAsOwner[struct{}](ctx, app, "schedule.set", job); err != nil {
			return fmt.Errorf("scheduling %s: %w", job["name"], err)
		}
	}
	return nil
}
