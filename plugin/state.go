package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"regexp"
	"strconv"
	"strings"
)

// State is the map and who is on it.
type State struct {
	Map        string   `json:"map"`
	MaxPlayers int      `json:"maxplayers"`
	Humans     int      `json:"humans"`
	Bots       int      `json:"bots"`
	Players    []Player `json:"players"`
	// FromStatus means that there is no bridge plugin, and that this was read from
	// the status command. That gives no Client, Team, TeamName, Alive or Score.
	FromStatus bool    `json:"fromStatus,omitempty"`
	Via        Carrier `json:"via"`
}

// A Player is a connected client. The older plugin gives only the first six fields.
type Player struct {
	UserID int    `json:"userid"`
	Client int    `json:"client"`
	Name   string `json:"name"` // the player's own text
	Team   int    `json:"team"`
	Bot    bool   `json:"bot"`
	Alive  bool   `json:"alive"`

	SteamID          string `json:"steamid"` // [U:1:N], BOT, or empty until Steam has confirmed it
	TeamName         string `json:"teamName"`
	InGame           bool   `json:"inGame"`
	Score            int    `json:"score"`
	Ping             int    `json:"ping"` // in milliseconds
	ConnectedSeconds int    `json:"connectedSeconds"`
	Address          string `json:"address,omitempty"` // without the port
	Gagged           bool   `json:"gagged,omitempty"`
	Muted            bool   `json:"muted,omitempty"`
}

// State asks the plugin for the live state, or reads it from the status command
// on a server that has only RCON.
func (l *Link) State(ctx context.Context) (State, error) {
	in := newIntent("query_state", json.RawMessage("{}"))
	return carry(ctx, l, job[State]{
		overSocket: func(ctx context.Context, p *peer) (State, error) { return decodeState(first(p.send(ctx, in))) },
		overRCON: func(ctx context.Context, r *remote) (State, error) {
			state, err := decodeState(r.send(ctx, in))
			if problem, ok := errors.AsType[problemError](err); !ok || problem.Code != codeNoPlugin {
				return state, err
			}
			printed, err := first(r.exec(ctx, "status"))
			if err != nil {
				return State{}, err
			}
			return parseStatus(printed)
		},
	})
}

func decodeState(reply Reply, err error) (State, error) {
	state := State{Players: []Player{}, Via: reply.Via}
	if err == nil {
		err = reply.decode(&state)
	}
	return state, err
}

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

// number reads digits that a pattern matched, and gives 0 where it matched none.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
