package plugintest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

const (
	captureBytes      = 65536
	olderCaptureBytes = 4095
)

var (
	olderActions = []string{
		plugin.ActionPing, plugin.ActionConsole, plugin.ActionQueryState, plugin.ActionPlugins,
		plugin.ActionCaptureErrors, plugin.ActionRecordEvents, plugin.ActionReproduce, plugin.ActionDumpState,
	}
	gameEvents = []string{
		"arena_round_start", "player_builtobject", "player_changeclass", "player_changename", "player_connect", "player_death", "player_disconnect",
		"player_hurt", "player_say", "player_spawn", "player_team", "teamplay_flag_event", "teamplay_point_captured", "teamplay_round_start", "teamplay_round_win",
	}
)

// arguments has the payload fields of every action.
type arguments struct {
	frame.Withdrawal
	Command, Op, Name, Prefix, Scenario, Plugin string

	Enabled bool
	Limit   int
	Fields  map[string]string
	Params  struct{ Count int }
}

// answer returns an intent's result, or nil if the intent is ignored.
func (s *Simulator) answer(intent frame.Message, onSocket bool) []byte {
	if intent.Action != plugin.ActionPing && intent.Action != frame.Withdraw {
		record(&s.actions, intent.Action)
	}
	if s.ignored[intent.Action] {
		return nil
	}
	data, err := s.act(intent, onSocket)
	reply := object{"ok": err == nil}
	if err != nil {
		reply["error"] = err.Error()
	} else {
		reply["data"] = data
	}
	return encode(frame.Message{ID: intent.ID, Type: frame.Result, Payload: encode(reply)})
}

func (s *Simulator) act(intent frame.Message, onSocket bool) (any, error) {
	actions := map[string]func(arguments) (any, error){
		plugin.ActionPing:          s.ping,
		"runs":                     s.runs,
		frame.Withdraw:             s.bridge.withdraw,
		plugin.ActionQueryState:    s.queryState,
		plugin.ActionListPlugins:   func(arguments) (any, error) { return object{"plugins": s.plugins}, nil },
		plugin.ActionCvarInfo:      s.cvarInfo,
		plugin.ActionComplete:      s.complete,
		plugin.ActionHookEvent:     s.hookEvent,
		plugin.ActionReproduce:     s.reproduce,
		plugin.ActionCaptureErrors: func(in arguments) (any, error) { return object{"capturing": in.Enabled}, nil },
		plugin.ActionRecordEvents:  func(in arguments) (any, error) { return object{"recording": in.Enabled}, nil },
		plugin.ActionDumpState: func(in arguments) (any, error) {
			return nil, fmt.Errorf("%s exposes no state: the simulator runs no SourcePawn", in.Plugin)
		},
	}
	if onSocket {
		actions[plugin.ActionConsole], actions[plugin.ActionPlugins] = s.consoleAction, s.pluginsAction
	}
	action := actions[intent.Action]
	if action == nil || s.options.Older && !slices.Contains(olderActions, intent.Action) {
		return nil, errors.New("Unknown action: " + intent.Action)
	}
	var in arguments
	if err := json.Unmarshal(intent.Payload, &in); err != nil && intent.Payload != nil {
		return nil, err
	}
	return action(in)
}

func (s *Simulator) ping(arguments) (any, error) {
	if s.options.Older {
		return "pong", nil
	}
	pong := object{
		"pong": true, "protocol": frame.Protocol, "version": simulatedVersion, "boot": s.bridge.boot, "sourcemod": simulatedVersion,
		"digest": sourceDigest(), "game": "tf", "hibernating": s.hibernating, "sinceFrameMs": 0, "socket": "unavailable", "backlog": len(s.bridge.backlog),
		"seq": s.bridge.lastSeq,
	}
	if s.hibernating {
		pong["sinceFrameMs"] = time.Since(s.stoppedSince).Milliseconds()
	}
	if s.bridge.conn != nil {
		pong["socket"] = "connected"
	} else if s.dialer != nil {
		pong["socket"] = "disconnected"
	}
	return pong, nil
}

func (s *Simulator) queryState(arguments) (any, error) {
	state := s.state()
	data := object{"map": state.Map, "maxplayers": state.MaxPlayers, "humans": state.Humans, "bots": state.Bots, "players": state.Players}
	if s.options.Older {
		players := []object{}
		for _, p := range state.Players {
			players = append(players, object{"userid": p.UserID, "client": p.Client, "name": p.Name, "team": p.Team, "bot": p.Bot, "alive": p.Alive})
		}
		data["players"] = players
	}
	return data, nil
}

func (s *Simulator) consoleAction(in arguments) (any, error) {
	record(&s.commands, in.Command)
	printed := s.execute(in.Command)
	if s.options.Older {
		return object{"command": in.Command, "output": printed[:min(len(printed), olderCaptureBytes)]}, nil
	}
	return object{"command": in.Command, "output": printed[:min(len(printed), captureBytes)], "truncated": len(printed) > captureBytes}, nil
}

// pluginsAction answers before the change where the plugin would: the older one
// for every unload and reload, and the current one for its own.
func (s *Simulator) pluginsAction(in arguments) (any, error) {
	file := withSuffix(in.Name)
	record(&s.commands, fmt.Sprintf(`sm plugins %s "%s"`, in.Op, file))
	data := object{"op": in.Op, "name": in.Name}
	if in.Op != "load" && s.findPlugin(file) != nil && (s.options.Older || file == plugin.BridgeFile) {
		s.afterFrame(func() { s.pluginsOp(in.Op, file) })
		data["output"] = fmt.Sprintf("[SM] Plugin %s will be %sed on the next frame.\n", file, in.Op)
	} else {
		data["output"] = s.pluginsOp(in.Op, file)
	}
	return data, nil
}

func (s *Simulator) cvarInfo(in arguments) (any, error) {
	if c := s.cvars[strings.ToLower(in.Name)]; c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("there is no cvar named %s", in.Name)
}

func (s *Simulator) complete(in arguments) (any, error) {
	all := slices.AppendSeq(slices.Collect(maps.Keys(s.cvars)), maps.Keys(s.commandTable()))
	slices.Sort(all)
	names := []object{}
	for _, name := range all {
		if strings.HasPrefix(name, strings.ToLower(in.Prefix)) {
			names = append(names, object{"name": name, "command": s.cvars[name] == nil})
		}
	}
	limit := cmp.Or(max(0, in.Limit), 50)
	return object{"names": names[:min(limit, len(names))], "truncated": len(names) > limit}, nil
}

// hookEvent only keeps the fields: [Simulator.Emit] sends events, hooked or not.
func (s *Simulator) hookEvent(in arguments) (any, error) {
	if !slices.Contains(gameEvents, in.Name) {
		return nil, fmt.Errorf("this game has no event named %s", in.Name)
	}
	if in.Fields["address"] != "" || in.Fields["ip"] != "" {
		return nil, errors.New("the fields address and ip are never sent")
	}
	if s.bridge.hooks[in.Name] == nil {
		s.bridge.hooks[in.Name] = map[string]string{}
	}
	maps.Copy(s.bridge.hooks[in.Name], in.Fields)
	return object{"name": in.Name, "fields": s.bridge.hooks[in.Name]}, nil
}

func (s *Simulator) reproduce(in arguments) (any, error) {
	switch in.Scenario {
	case "force_round_start":
		s.execute("mp_restartgame 1")
		return object{"scenario": in.Scenario, "command": "mp_restartgame 1"}, nil
	case "spawn_bot":
		count := cmp.Or(in.Params.Count, 1)
		bots := s.addBots(count)
		if len(bots) != count {
			return nil, fmt.Errorf("%d of %d bots joined", len(bots), count)
		}
		return object{"scenario": in.Scenario, "command": "tf_bot_add", "requested": count, "spawned": len(bots), "bots": bots}, nil
	}
	return nil, fmt.Errorf("unknown scenario %s; the known ones are force_round_start, spawn_bot", in.Scenario)
}
