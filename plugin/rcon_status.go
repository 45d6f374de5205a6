package plugin

import (
	"fmt"
	"net"
	"regexp"
	"strings"
)

var (
	statusMap = regexp.MustCompile(`(?m)^map *: (\S+)`)
	// Games print either "3 humans, 1 bots (24 max)" or "4 (24 max)".
	statusCounts   = regexp.MustCompile(`(?m)^players *: (\d+)(?: humans?, (\d+) bots?)? \((\d+)`)
	statusRowStart = regexp.MustCompile(`(?m)^# *\d+ +(?:\d+ +)?"`)
	// A name may hold quotes and line breaks, and imitate the columns. The real
	// columns come after it, so the name runs to the last ones.
	statusRow = regexp.MustCompile(`(?ms)\A# *(\d+) +(?:\d+ +)?"(.*)" +(\[[^"\s]+\]|[A-Z0-9][A-Z0-9_:]*) +(?:([\d:]+) +(\d+) +\d+ +)?([a-z]+)([^"\n]*)$`)
)

// ParseStatus reads what the engine's status command printed, as [Link.State] does without the bridge plugin.
func ParseStatus(printed string) (State, error) {
	mapName, counts := statusMap.FindStringSubmatch(printed), statusCounts.FindStringSubmatch(printed)
	switch {
	case mapName == nil:
		return State{}, unreachablef("the bridge plugin is not loaded, and the status command shows no map; check that the server has started one")
	case counts == nil:
		return State{}, unreachablef("the bridge plugin is not loaded, and this game's status command has no count of players that can be read; load the plugin with `sm plugins load mcp_bridge`")
	}
	players, rowStarts := parseStatusRows(printed)
	state := State{
		Map:    mapName[1],
		Humans: number(counts[1]), Bots: number(counts[2]), MaxPlayers: number(counts[3]),
		Players: players, FromStatus: true, Via: ViaRCON,
	}
	if counted := state.Humans + state.Bots; rowStarts != counted || len(players) != counted {
		state.Doubt = fmt.Sprintf("the status command counts %d players but prints %d rows, of which %d can be read. A player's name can imitate a row, "+
			"so any of them may be false; `sm plugins load mcp_bridge` gives a list that cannot be forged", counted, rowStarts, len(players))
	}
	for _, player := range players {
		if player.Bot && counts[2] == "" {
			state.Humans, state.Bots = max(0, state.Humans-1), state.Bots+1
		}
	}
	return state, nil
}

// parseStatusRows also counts the lines that start as a row does. A row that has
// no columns before the next such line is a name that goes on in that line.
func parseStatusRows(printed string) (players []Player, rowStarts int) {
	starts := statusRowStart.FindAllStringIndex(printed, -1)
	players = []Player{}
	for from, next := 0, 1; next <= len(starts); next++ {
		end := len(printed)
		if next < len(starts) {
			end = starts[next][0]
		}
		if row := statusRow.FindStringSubmatch(printed[starts[from][0]:end]); row != nil {
			players, from = append(players, parseStatusRow(row)), next
		}
	}
	return players, len(starts)
}

func parseStatusRow(row []string) Player {
	player := Player{UserID: number(row[1]), Name: row[2], Bot: row[3] == "BOT", Ping: number(row[5]), InGame: row[6] == "active"}
	if !strings.HasPrefix(row[3], "STEAM_ID_") && row[3] != "UNKNOWN" { // these name no one
		player.SteamID = row[3]
	}
	for part := range strings.SplitSeq(row[4], ":") {
		player.ConnectedSeconds = player.ConnectedSeconds*60 + number(part)
	}
	if rest := strings.Fields(row[7]); len(rest) > 0 {
		player.Address, _, _ = net.SplitHostPort(rest[len(rest)-1])
	}
	return player
}
