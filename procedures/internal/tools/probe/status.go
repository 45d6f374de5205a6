package probe

import (
	"context"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// checkStatus holds what we read from the status command against what the bridge plugin says.
func (r trial) checkStatus(ctx context.Context) (found Finding) {
	for range 3 { // a player may come or go between the two
		if found = r.compareStatus(ctx); found.Status != statusFail {
			break
		}
	}
	return found
}

func (r trial) compareStatus(ctx context.Context) Finding {
	run := r.link.Console
	if r.status.RCON { // which is how a server without the bridge plugin is asked
		run = r.rcon
	}
	output, err := run(ctx, "status")
	if err != nil {
		return unanswered("status", err)
	}
	read, err := plugin.ParseStatus(output.Text)
	switch {
	case err != nil:
		return failed(output.Text, "Its map or its count of players cannot be read.")
	case read.Doubt != "":
		return failed(output.Text, "It counts %d players, and %d rows can be read.", read.Humans+read.Bots, len(read.Players))
	case !r.status.Responsive || r.status.Older:
		return skipped("%d rows can be read, but only this version's bridge plugin could confirm them.", len(read.Players))
	}
	told, err := r.link.State(ctx)
	if err != nil {
		return unanswered(plugin.ActionQueryState, err)
	}
	switch field := firstDifference(read, told); {
	case field != "":
		return failed(output.Text, "It differs from the bridge plugin in %s.", field)
	case !slices.ContainsFunc(told.Players, func(p plugin.Player) bool { return p.InGame && !p.Bot }):
		return skipped("The map and the counts are right, but a human's row needs a human; run this again with one on.")
	}
	return passed("The map and each row agree with the bridge plugin, %d in all.", len(read.Players))
}

func firstDifference(read, told plugin.State) string {
	if read.Map != told.Map {
		return "the map"
	}
	// The engine lists a player who is still connecting before SourceMod does, so only those in the game count.
	for _, want := range told.Players {
		n := slices.IndexFunc(read.Players, func(p plugin.Player) bool { return p.UserID == want.UserID })
		switch {
		case !want.InGame:
		case n < 0:
			return "who is on"
		case read.Players[n].Name != want.Name:
			return "a name"
		case read.Players[n].Bot != want.Bot:
			return "who is a bot"
		case !want.Bot && want.SteamID != "" && read.Players[n].SteamID != want.SteamID:
			return "a SteamID"
		case !want.Bot && read.Players[n].Address != want.Address:
			return "an address"
		}
	}
	for _, row := range read.Players {
		if row.InGame && !slices.ContainsFunc(told.Players, func(p plugin.Player) bool { return p.UserID == row.UserID }) {
			return "who is on"
		}
	}
	return ""
}
