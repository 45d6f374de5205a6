package plugin

import (
	"context"
	"encoding/json"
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
	FromStatus bool `json:"fromStatus,omitempty"`
	// Doubt says why Players cannot be trusted, as when a name imitates a row of
	// the status command. Do not kick or ban by such a list.
	Doubt string  `json:"doubt,omitempty"`
	Via   Carrier `json:"via"`
}

// A Player is a connected client. The older plugin gives only the first six fields.
type Player struct {
	UserID int    `json:"userid"`
	Client int    `json:"client"`
	Name   string `json:"name"` // the player's own text
	Team   int    `json:"team"`
	Bot    bool   `json:"bot"`
	Alive  bool   `json:"alive"`

	SteamID          string `json:"steamid"` // [U:1:N] or in some games STEAM_X:Y:Z, BOT, or empty until Steam has confirmed it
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
	in := newIntent(ActionQueryState, json.RawMessage("{}"))
	return carry(ctx, l, job[State]{
		overSocket: func(ctx context.Context, a *attempt) (State, error) { return decodeState(first(a.send(ctx, in))) },
		overRCON: func(ctx context.Context, r *remote) (State, error) {
			state, err := decodeState(r.send(ctx, in))
			if !lacksPlugin(err) {
				return state, err
			}
			printed, err := first(r.exec(ctx, "status"))
			if err != nil {
				return State{}, err
			}
			return ParseStatus(printed)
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
