package setup

import (
	"cmp"
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// checkStartup checks the settings that the game starts with. It is silent about those that are right.
func (i *inspection) checkStartup(ctx context.Context) (checks []Check) {
	startup, place := i.instance.startup, i.cfgs.placeToEdit(ctx, i.instance.serverCfg)
	for _, fault := range startup.faults {
		checks = append(checks, warned("cfg files", fault+".", "Mend that file; the game runs it by itself."))
	}
	if len(i.cfgs.dirs) > 0 && !startup.runs("banned_user.cfg") {
		checks = append(checks, warned("bans",
			"No cfg file that the game runs by itself has `exec banned_user.cfg`, so a restart forgets the engine's permanent bans.",
			"Add that line to "+place+", unless a plugin such as SourceBans keeps your bans."))
	}
	if i.status.Via == plugin.ViaRCON && cmp.Or(i.liveValue(ctx, "sv_rcon_log"), startup.get("sv_rcon_log").value) != "0" {
		checks = append(checks, warned("rcon log",
			"Events are polled over RCON, and the game logs each poll as an `rcon from` line: thousands an hour while the panel is open.",
			"Add the line `sv_rcon_log 0` to "+place+", which also stops the log of other RCON commands, or install a socket extension."))
	}
	return checks
}
