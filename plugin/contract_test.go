package plugin_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// The contract is what the simulator and real SourceMod must do alike, on each carrier.
var contract = map[string]func(*testing.T, *rig){
	"status":              contractStatus,
	"console":             contractConsole,
	"awkward output":      contractAwkwardOutput,
	"long output":         contractLongOutput,
	"oversized requests":  contractOversized,
	"actions":             contractActions,
	"intents in flight":   contractInFlight,
	"players":             contractPlayers,
	"bans":                contractBans,
	"events":              contractEvents,
	"map change":          contractMapChange,
	"plugin changes":      contractPluginChanges,
	"the bridge reloaded": contractBridgeReload,
	"locked loading":      contractLoadLock,
	"listings":            contractListings,
}

func TestContract(t *testing.T) {
	runSuite(t, contract, simulate, socketOnly, rconOnly)
}

func TestLiveContract(t *testing.T) {
	runSuite(t, contract, liveRig, socketOnly, rconOnly)
}

func simulate(t testing.TB, c carriers) *rig { return simulatedRig(t, c, plugintest.Options{}) }

func runSuite(t *testing.T, suite map[string]func(*testing.T, *rig), start func(testing.TB, carriers) *rig, all ...carriers) {
	t.Parallel()
	for _, c := range all {
		for name, test := range suite {
			t.Run(fmt.Sprint(c, "/", name), func(t *testing.T) {
				t.Parallel()
				test(t, start(t, c))
			})
		}
	}
}

func contractStatus(t *testing.T, r *rig) {
	s := awaitStatus(t, r.link, "there is no problem", func(s plugin.Status) bool { return len(s.Problems) == 0 })
	if !s.Responsive || s.Older || s.Hibernating || s.NoFrames || s.Socket != (r.via == plugin.ViaSocket) || s.RCON != (r.via == plugin.ViaRCON) {
		t.Errorf("the flags are wrong: %+v", s)
	}
	if s.Protocol != 1 || s.PluginVersion == "" || s.SourceModVersion == "" || s.Game != "tf" {
		t.Errorf("the versions are wrong: %+v", s)
	}
	wantWords(t, string(s.Ping), `"pong":true`)
}

func contractConsole(t *testing.T, r *rig) {
	output := got(r.link.Console(t.Context(), `sv_gravity 123; echo "é; %s <b>"`))(t)
	if want := (plugin.Output{Text: "é; %s <b> \n", Via: r.via}); output != want {
		t.Errorf("got %+v, want %+v", output, want)
	}
	reply := got(r.link.Send(t.Context(), plugin.ActionConsole, map[string]string{"command": "sv_gravity"}))(t)
	wantWords(t, string(reply.Data), `"command":"sv_gravity"`, `\"123\"`)
}

func contractAwkwardOutput(t *testing.T, r *rig) {
	r.addPrinter()
	for _, c := range []struct {
		count      int
		line, want string
	}{
		{100, strings.Repeat("x", 99), strings.Repeat("x", 99)},
		{40, strings.Repeat(`"`, 100), strings.Repeat(`"`, 100)},
		{100, strings.Repeat("é", 50), strings.Repeat("é", 50)},
		{3, "a\xffb\xc3", "a\uFFFDb\uFFFD"},
	} {
		output := got(r.link.Console(t.Context(), fmt.Sprintf("print %d %x", c.count, c.line)))(t)
		if output.Text != strings.Repeat(c.want+"\n", c.count) || output.Truncated || output.Via != r.via {
			t.Errorf("%d times %q came back as %+v", c.count, c.line, output)
		}
	}
}

func contractLongOutput(t *testing.T, r *rig) {
	r.addPrinter()
	line := strings.Repeat("x", 99)
	reply := got(r.link.Send(t.Context(), plugin.ActionConsole, map[string]string{"command": fmt.Sprintf("print 1000 %x", line)}))(t)
	var data struct {
		Output, Hint string
		Truncated    bool
	}
	if err := json.Unmarshal(reply.Data, &data); err != nil {
		t.Fatal(err)
	}
	want, cut := strings.Repeat(line+"\n", 1000), r.via == plugin.ViaSocket
	if cut {
		want = want[:65536]
	}
	if data.Output != want || data.Truncated != cut || strings.Contains(data.Hint, "rcon_exec") != cut {
		t.Errorf("got %d bytes, truncated %v, hint %q; want %d bytes", len(data.Output), data.Truncated, data.Hint, len(want))
	}
}

func contractOversized(t *testing.T, r *rig) {
	_, err := r.link.Console(t.Context(), "echo "+strings.Repeat("a", 595))
	wantError(t, err, plugin.ErrInvalid, "600", "510")
	_, err = r.link.Send(t.Context(), plugin.ActionPing, map[string]string{"pad": strings.Repeat("a", 200<<10)})
	wantError(t, err, plugin.ErrInvalid, "8192")

	if reply := got(r.link.Send(t.Context(), plugin.ActionPing, map[string]string{"pad": strings.Repeat("<", 8100)}))(t); !reply.OK {
		t.Errorf("an intent just under the limit failed: %+v", reply)
	}
	longest := strings.Repeat("a", 505)
	wantWords(t, got(r.link.Console(t.Context(), "echo "+longest))(t).Text, longest)
}

func contractActions(t *testing.T, r *rig) {
	for _, c := range []struct {
		action, payload string
		ok              bool
		words           []string
	}{
		{"nope", `null`, false, []string{"Unknown action: nope"}},
		{"cvar_info", `{"name":"sv_gravity"}`, true, []string{`"default":"800"`, `"notify"`}},
		{"cvar_info", `{"name":"no_such_cvar"}`, false, []string{"no_such_cvar"}},
		{"complete", `{"prefix":"SV_GRAV"}`, true, []string{`"name":"sv_gravity"`, `"command":false`, `"truncated":false`}},
		{"list_plugins", `{}`, true, []string{`"file":"mcp_bridge.smx"`, `"status":"running"`}},
		{"hook_event", `{"name":"player_hurt","fields":{"userid":"player"}}`, true, []string{`"fields":{"userid":"player"}`}},
		{"hook_event", `{"name":"no_such_event"}`, false, []string{"no_such_event"}},
		{"capture_errors", `{"enabled":true}`, true, []string{`{"capturing":true}`}},
		{"record_events", `{"enabled":false}`, true, []string{`{"recording":false}`}},
		{"reproduce", `{"scenario":"spawn_bot","params":{"count":2}}`, true, []string{`"spawned":2`, `"command":"tf_bot_add`}},
		{"reproduce", `{"scenario":"force_round_start"}`, true, []string{`"scenario":"force_round_start"`}},
		{"reproduce", `{"scenario":"nope"}`, false, []string{"force_round_start", "spawn_bot"}},
		{"dump_plugin_state", `{"plugin":"basechat"}`, false, []string{"basechat"}},
	} {
		reply := got(r.link.Send(t.Context(), c.action, json.RawMessage(c.payload)))(t)
		if reply.OK != c.ok || reply.Via != r.via {
			t.Errorf("%s %s: ok is %v by %s: %s", c.action, c.payload, reply.OK, reply.Via, reply.Error)
		}
		wantWords(t, string(reply.Data)+reply.Error, c.words...)
	}
}

func contractInFlight(t *testing.T, r *rig) {
	var callers sync.WaitGroup
	for i := range 100 {
		callers.Go(func() {
			action := fmt.Sprint("nope", i)
			reply, err := r.link.Send(t.Context(), action, map[string]string{"pad": strings.Repeat("a", 50*i)})
			if err != nil || reply.Error != "Unknown action: "+action {
				t.Errorf("%s got %+v, %v", action, reply, err)
			}
		})
	}
	callers.Wait()
}

var awkwardNames = []string{
	strings.Repeat("a", 30) + "\xc3", `A's "B" %s`, `x" BOT active`, `" [U:1:1] 00:01 5 0 active 1:1"`,
}

// showsName allows half a character to be replaced, or dropped as SourceMod does.
func showsName(shown, name string) bool {
	return shown == strings.ToValidUTF8(name, "\uFFFD") || shown == strings.ToValidUTF8(name, "")
}

func contractPlayers(t *testing.T, r *rig) {
	for _, name := range awkwardNames {
		userID := r.Join(7, 2, name)
		var state plugin.State
		until(t, "Steam confirms the player", func() bool {
			state = got(r.link.State(t.Context()))(t)
			return len(state.Players) == 1 && state.Players[0].SteamID != ""
		})
		p := state.Players[0]
		if state.Map != "ctf_2fort" || state.MaxPlayers != 24 || state.Humans != 1 || state.Bots != 0 || state.Via != r.via || state.FromStatus {
			t.Errorf("the state is %+v", state)
		}
		if p.UserID != userID || !showsName(p.Name, name) || p.SteamID != "[U:1:7]" || p.Address != "198.51.100.8" || p.Ping == 0 || p.Bot || !p.InGame {
			t.Errorf("%q is listed as %+v", name, p)
		}
		if p.Team != 2 || p.TeamName != "RED" {
			t.Errorf("the team is %d, %q", p.Team, p.TeamName)
		}
		got(r.link.Console(t.Context(), fmt.Sprintf("sm_kick #%d %s", userID, got(plugin.Quote("bye; sv_gravity 1"))(t))))(t)
		until(t, "the player is gone", func() bool { return got(r.link.State(t.Context()))(t).Humans == 0 })
	}
	wantWords(t, r.Console("sv_gravity"), `= "800"`)
}

func contractBans(t *testing.T, r *rig) {
	for _, step := range [][2]string{
		{"banid 30 [U:1:22202]; listid", "1 [U:1:22202] : 30.000 min"},
		{"banid 0 [U:1:22202]; listid", "1 [U:1:22202] : permanent"},
		{"removeid [U:1:22202]; listid", "ID filter list: empty"},
		{"changelevel nowhere", "changelevel failed"},
	} {
		wantWords(t, got(r.link.Console(t.Context(), step[0]))(t).Text, step[1])
	}
}

func contractEvents(t *testing.T, r *rig) {
	userID := r.Join(7, 2, "Ann")
	var said []string
	for i := range 150 {
		said = append(said, fmt.Sprintf(`%d <ABCDEFGH>={'é'}$ %%s`, i))
		r.Say(userID, said[i])
	}
	log := watchEvents(t, r.link)
	wantWords(t, string(log.await(plugin.EventPlayerConnect, 1)[0].Payload), `"name":"Ann"`, `"steamid":"[U:1:7]"`)

	var heard []string
	events := log.await(plugin.EventPlayerSay, len(said))
	for i, event := range events {
		var payload struct{ Text string }
		if err := json.Unmarshal(event.Payload, &payload); err != nil {
			t.Fatal(err)
		}
		heard = append(heard, payload.Text)
		if event.Boot == "" || event.Seq != events[0].Seq+int64(i) || event.Lost != 0 || event.At.IsZero() {
			t.Errorf("event %d is %+v", i, event)
		}
	}
	if diff := cmp.Diff(said, heard); diff != "" {
		t.Error(diff)
	}
	awaitStatus(t, r.link, "the plugin has forgotten them", func(s plugin.Status) bool { return strings.Contains(string(s.Ping), `"backlog":0`) })
}

func contractMapChange(t *testing.T, r *rig) {
	log := watchEvents(t, r.link)
	r.Join(7, 2, "Ann")
	before := log.await(plugin.EventPlayerConnect, 1)[0]
	got(r.link.Console(t.Context(), "changelevel cp_badlands"))(t)
	event := log.await(plugin.EventMapStart, 1)[0]
	if string(event.Payload) != `{"map":"cp_badlands"}` || event.Boot != before.Boot {
		t.Errorf("got %+v after %+v", event, before)
	}
	if state := got(r.link.State(t.Context()))(t); state.Map != "cp_badlands" || state.Via != r.via {
		t.Errorf("the state is %+v", state)
	}
}

func contractPluginChanges(t *testing.T, r *rig) {
	for i, step := range []struct {
		change      changeFunc
		name        string
		ok, running bool
		reason      string
	}{
		{r.link.Load, "basechat", false, true, "already loaded"},
		{r.link.Reload, "basechat.smx", true, true, ""},
		{r.link.Unload, "basechat", true, false, ""},
		{r.link.Unload, "basechat", false, false, "not loaded"},
		{r.link.Reload, "basechat", false, false, "not loaded"},
		{r.link.Load, "./basechat", true, true, ""},
		{r.link.Load, "no such.plugin", false, false, "Unable to open file"},
		{r.link.Unload, "1", false, false, "1.smx is not loaded"},
	} {
		change := got(step.change(t.Context(), step.name))(t)
		if change.OK != step.ok || change.Running != step.running || change.Loaded != step.running || change.Via != r.via || (change.Reason == "") != step.ok {
			t.Errorf("step %d: %+v", i, change)
		}
		wantWords(t, change.Reason, step.reason)
	}

	reply := got(r.link.Send(t.Context(), plugin.ActionPlugins, map[string]string{"op": "load", "name": "nope"}))(t)
	if reply.OK || reply.Error != "Unable to open file" {
		t.Errorf("got %+v", reply)
	}
	wantWords(t, string(reply.Data), `"op":"load"`, `"name":"nope"`, "failed to load")
}

func contractBridgeReload(t *testing.T, r *rig) {
	log := watchEvents(t, r.link)
	r.Join(7, 2, "Ann")
	log.await(plugin.EventPlayerConnect, 1)
	if change := got(r.link.Reload(t.Context(), "mcp_bridge"))(t); !change.OK || !change.Running {
		t.Fatalf("the reload gave %+v", change)
	}
	r.Join(8, 3, "Bob")
	if events := log.await(plugin.EventPlayerConnect, 2); events[0].Boot == events[1].Boot {
		t.Errorf("the boot is still %s", events[0].Boot)
	}

	if change := got(r.link.Unload(t.Context(), "mcp_bridge"))(t); !change.OK || change.Loaded {
		t.Errorf("the unload gave %+v", change)
	}
	wantWords(t, r.Console("sm plugins info mcp_bridge"), "not loaded")
}

func contractListings(t *testing.T, r *rig) {
	plugins := got(r.link.Plugins(t.Context()))(t)
	if !slices.ContainsFunc(plugins, func(p plugin.PluginInfo) bool {
		return p.File == "basechat.smx" && p.Name == "Basic Chat" && p.Status == "running" && p.Version != ""
	}) {
		t.Errorf("the plugins are %+v", plugins)
	}
	extensions := got(r.link.Extensions(t.Context()))(t)
	if slices.ContainsFunc(extensions, func(e plugin.ExtensionInfo) bool {
		return strings.HasPrefix(e.File, "socket.ext") && e.Name == "Socket" && e.Status == "running" && e.Version != ""
	}) != (r.via == plugin.ViaSocket) {
		t.Errorf("the extensions are %+v", extensions)
	}
}

func contractLoadLock(t *testing.T, r *rig) {
	if err := r.link.CheckLoadLock(t.Context()); err != nil {
		t.Fatal(err)
	}
	r.Console("sm plugins unload basecomm; sm plugins load_lock")
	t.Cleanup(func() { r.Console("sm plugins load_unlock; sm plugins load basecomm") })
	wantError(t, r.link.CheckLoadLock(t.Context()), plugin.ErrInvalid, "load_unlock")
	for _, name := range []string{"basechat", plugin.BridgeFile} {
		change := got(r.link.Reload(t.Context(), name))(t)
		if change.OK || !change.Running || !strings.Contains(change.Reason, "load_unlock") {
			t.Errorf("reloading %s gave %+v", name, change)
		}
		wantWords(t, r.Console("sm plugins info "+name), "Status: running")
	}
	wantFailure(t, got(r.link.Load(t.Context(), "basecomm"))(t), "load_unlock")

	r.Console("sm plugins load_unlock")
	if change := got(r.link.Reload(t.Context(), "basechat"))(t); !change.OK {
		t.Errorf("without the lock: %+v", change)
	}
}
