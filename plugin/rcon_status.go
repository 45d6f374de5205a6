package plugin

import (
	"net"
	"regexp"
	"strings"
)

var (
	statusMap    = regexp.MustCompile(`(?m)^map *: (\S+)`)
	statusCounts = regexp.MustCompile(`(?m)^players *: (\d+) humans, (\d+) bots \((\d+)`)
	// A name may hold quotes and imitate the columns. No real column holds a
	// quote, so the name runs to the line's last one.
	statusPlayer = regexp.MustCompile(`(?m)^# *(\d+) +(?:\d+ +)?"(.*)" +([^"\s]+) +(?:([\d:]+) +(\d+) +\d+ +)?([a-z]+)([^"\n]*)$`)
)

func parseStatus(printed string) (State, error) {
	mapName, counts := statusMap.FindStringSubmatch(printed), statusCounts.FindStringSubmatch(printed)
	if mapName == nil || counts == nil {
		return State{}, unreachablef("the bridge plugin is not loaded, and the status command shows no map; check that the server has started one")
	}
	state := State{
		Map:    mapName[1],
		Humans: number(counts[1]), Bots: number(counts[2]), MaxPlayers: number(counts[3]),
		Players: []Player{}, FromStatus: true, Via: ViaRCON,
	}
	for _, row := range statusPlayer.FindAllStringSubmatch(printed, -1) {
		state.Players = append(state.Players, parseStatusRow(row))
	}
	return state, nil
}

func parseStatusRow(row []string) Player {
	player := Player{UserID: number(row[1]), Name: row[2], Bot: row[3] == "BOT", Ping: number(row[5]), InGame: row[6] == "active"}
	if !strings.HasPrefix(row[3], "STEAM_ID_") { // _PENDING and _LAN name no one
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
