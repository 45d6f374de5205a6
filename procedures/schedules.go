package procedures

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/schedules"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/fleet"
)

// openSchedules prepares the tools that call other tools, and the job that runs schedules.
func (a *App) openSchedules(shortLived bool) {
	a.relay = fleet.Tools{
		Servers: a.servers, Router: a.Router, Directory: a.directory, Audit: a.audit, Mask: a.mask,
		Offers: a.Offers, NeedsPerson: a.config.Approval == approvalByPerson,
	}
	options := schedules.Options{Logger: a.log}
	if !shortLived {
		options.Perform = a.relay.Perform
	}
	a.relay.Schedules = schedules.New(a.store, options)
	a.jobs.Always(a.relay.Schedules.Run)
}

// StopSchedules leaves all further scheduled runs to other processes, and waits up
// to 30 seconds for those that have begun. A process that shares its config calls
// it before it leaves the others, so that it takes on no run that it cannot make.
func (a *App) StopSchedules() { a.relay.Schedules.Retire() }
