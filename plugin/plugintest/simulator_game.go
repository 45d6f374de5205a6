package plugintest

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

const simulatedSlots = 24

var (
	simulatedMaps = []string{"cp_badlands", "cp_dustbowl", "ctf_2fort", "koth_harvest_final", "pl_upward"}
	teamNames     = map[int]string{0: "Unassigned", 1: "Spectator", 2: "RED", 3: "BLU"}
)

type object = map[string]any

// game is what a restart forgets.
type game struct {
	runID        string
	mapName      string
	players      []*player
	lastUserID   int
	cvars        map[string]*cvar
	plugins      []*loadedPlugin
	bans         map[string]int // minutes, by SteamID
	hibernating  bool
	stoppedSince time.Time
	execDepth    int
	loadsLocked  bool
}

type player struct {
	plugin.Player
	joined time.Time
}

func newGame() game {
	return game{runID: newRunID(), mapName: "ctf_2fort", lastUserID: 1, cvars: stockCvars(), bans: map[string]int{}}
}

// Join connects the player [U:1:account], or a bot for account 0, and returns
// their user id. It returns 0 if the server is full or the account is banned.
func (s *Simulator) Join(account uint32, team int, name string) (userID int) {
	defer s.lock()()
	if p := s.join(account, team, name); p != nil {
		return p.UserID
	}
	return 0
}

// Say makes a player say text in chat.
func (s *Simulator) Say(userID int, text string) {
	defer s.lock()()
	if p := s.findPlayer(strconv.Itoa(userID)); p != nil {
		s.say(p, text)
	}
}

// Emit makes the bridge send any event. The payload must encode as a JSON object.
func (s *Simulator) Emit(action string, payload any) {
	defer s.lock()()
	s.emit(action, payload)
}

func (s *Simulator) join(account uint32, team int, name string) *player {
	p := &player{joined: time.Now(), Player: plugin.Player{
		Client: 1, Name: name, Team: team, TeamName: teamNames[team], Alive: team >= 2, InGame: true, Bot: true, SteamID: "BOT",
	}}
	if account != 0 {
		p.Bot, p.SteamID = false, fmt.Sprintf("[U:1:%d]", account)
		p.Ping, p.Address = 20+int(account%70), fmt.Sprintf("198.51.100.%d", 1+account%250)
	}
	if _, banned := s.bans[p.SteamID]; banned || len(s.players) == simulatedSlots {
		return nil
	}
	for slices.ContainsFunc(s.players, func(other *player) bool { return other.Client == p.Client }) {
		p.Client++
	}
	s.lastUserID++
	p.UserID = s.lastUserID
	s.players = append(s.players, p)
	s.hibernating = s.hibernating && p.Bot
	s.emit(plugin.EventPlayerConnect, object{"name": p.Name, "userid": p.UserID, "steamid": p.SteamID, "bot": p.Bot})
	return p
}

func (s *Simulator) addBots(count int) (bots []object) {
	for range min(count, simulatedSlots) {
		if p := s.join(0, 2+len(s.players)%2, fmt.Sprintf("Bot %d", s.lastUserID+1)); p != nil {
			bots = append(bots, object{"userid": p.UserID, "name": p.Name})
		}
	}
	return bots
}

func (s *Simulator) drop(p *player, reason string) string {
	s.players = slices.DeleteFunc(s.players, func(other *player) bool { return other == p })
	s.emit(plugin.EventPlayerDisconnect, object{"name": p.Name, "userid": p.UserID, "steamid": p.SteamID, "bot": p.Bot, "reason": reason})
	return fmt.Sprintf("Dropped %s from server (%s)\n", p.Name, reason)
}

func (s *Simulator) say(p *player, text string) {
	if !p.Gagged {
		s.emit(plugin.EventPlayerSay, object{"userid": p.UserID, "name": p.Name, "steamid": p.SteamID, "text": text})
	}
}

// findPlayer takes a user id or a SteamID.
func (s *Simulator) findPlayer(id string) *player {
	for _, p := range s.players {
		if id == strconv.Itoa(p.UserID) || id == p.SteamID && !p.Bot {
			return p
		}
	}
	return nil
}

func (s *Simulator) hibernate(on bool) {
	s.hibernating, s.stoppedSince = on, time.Now().Add(-time.Minute) // as if long ago, so that no test waits
	for _, p := range slices.Clone(s.players) {
		if on && p.Bot {
			s.drop(p, "Punting bot, server is hibernating")
		}
	}
}

func (s *Simulator) changeMap(name string) {
	s.mapName = name
	s.loadPlugins()
	if s.options.Older && s.bridge != nil {
		s.bridge.hangUpOnceWritten = s.bridge.conn != nil
		return
	}
	s.emit(plugin.EventMapStart, object{"map": name})
}

// afterFrame does what SourceMod puts off until the next game frame.
func (s *Simulator) afterFrame(task func()) {
	s.goroutines.Go(func() {
		time.Sleep(engineTick)
		defer s.lock()()
		task()
	})
}

func (s *Simulator) state() plugin.State {
	state := plugin.State{Map: s.mapName, MaxPlayers: simulatedSlots, Players: []plugin.Player{}}
	for _, p := range s.players {
		if p.Bot {
			state.Bots++
		} else {
			state.Humans++
			p.ConnectedSeconds = int(time.Since(p.joined).Seconds())
		}
		state.Players = append(state.Players, p.Player)
	}
	return state
}
