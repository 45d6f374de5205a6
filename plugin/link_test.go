package plugin_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func TestConfigMistakes(t *testing.T) {
	for want, config := range map[string]plugin.Config{
		"socket's address": {Listen: "27100"},
		"RCON address":     {RCONAddress: "host", RCONPassword: "x"},
		"or neither":       {Tokens: plugin.Tokens{Plugin: "a"}},
		"without spaces":   {Tokens: plugin.Tokens{Plugin: "a\nserver b", Server: "c"}},
		"up to 128":        {Tokens: plugin.Tokens{Plugin: "a", Server: strings.Repeat("b", 129)}},
		"must differ":      {Tokens: plugin.Tokens{Plugin: "a", Server: "a"}},
	} {
		if _, err := plugin.NewLink(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSettingsKeepTokensOutOfCvars(t *testing.T) {
	files := plugin.Settings("x\"; quit", 1, plugin.Tokens{Plugin: "AAA", Server: "BBB"})
	cfg := string(files["cfg/sourcemod/mcp_bridge.cfg"])
	if len(plugin.Split(cfg)) != 2 || strings.Contains(cfg, "AAA") || string(files["addons/sourcemod/data/mcp_bridge.tokens"]) != "plugin AAA\nserver BBB\n" {
		t.Errorf("got %q", files)
	}
}

func TestBadRequestsAreNotSent(t *testing.T) {
	t.Parallel()
	r := simulate(t, bothCarriers)
	for _, c := range []struct{ action, payload, want string }{
		{"", `{}`, "action is empty"},
		{"ping", `[1]`, "JSON object"},
		{"ping", `{`, "not JSON"},
		{"console", `{"Command":"quit"}`, "payload.command"},
		{"console", `{"command":7}`, "payload.command"},
		{"plugins", `{"op":"unload_all","name":"x"}`, "payload.op"},
		{"plugins", `{"op":"load"}`, "payload.name"},
		{"plugins", `{"op":"load","name":" "}`, "empty"},
		{"plugins", `{"op":"load","name":"a;quit"}`, "semicolon"},
		{"plugins", `{"op":"load","name":"a\"quit"}`, "double quote"},
		{"plugins", `{"op":"load","name":"a\nquit"}`, "newline"},
		{"plugins", `{"op":"load","name":"` + strings.Repeat("a", 252) + `"}`, "255 bytes"},
	} {
		_, err := r.link.Send(t.Context(), c.action, json.RawMessage(c.payload))
		wantError(t, err, plugin.ErrInvalid, c.want)
	}
	_, err := r.link.RCON(t.Context(), strings.Repeat("a", 600))
	wantError(t, err, plugin.ErrInvalid, "510")
	if sent := append(r.sim.Commands(), r.sim.Actions()...); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
}

func TestAnIntentIsNeverSentTwice(t *testing.T) {
	t.Parallel()
	for _, c := range []carriers{bothCarriers, rconOnly} {
		r := simulate(t, c)
		r.sim.Ignore("reproduce")
		ctx, timeOut := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := r.link.Send(ctx, "reproduce", nil)
			failed <- err
		}()
		until(t, "the intent arrives", func() bool { return len(r.sim.Actions()) > 0 })
		timeOut()
		wantError(t, <-failed, plugin.ErrOutcomeUnknown, "outcome unknown")
		r.wantResumed()
		if actions := r.sim.Actions(); slices.Contains(actions[1:], "reproduce") {
			t.Errorf("the plugin got %q", actions)
		}
	}
}

func TestAWrongPasswordIsTriedOnce(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t, plugintest.Options{})
	link, _ := runLink(t, plugin.Config{RCONAddress: sim.RCONAddress, RCONPassword: "hunter2"})
	watchEvents(t, link)
	for range 11 {
		_, err := link.Console(t.Context(), "status")
		wantError(t, err, plugin.ErrUnreachable, "RCON password", "retryPassword")
		if err := link.Flush(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if problem := awaitProblem(t, link, "rcon_password"); strings.Contains(problem.Message+problem.Remedy, "hunter2") {
		t.Errorf("%+v shows the password", problem)
	}
	if n := sim.WrongPasswords(); n != 1 {
		t.Errorf("it was tried %d times", n)
	}
}

func TestSuccessiveProcessesSpaceAWrongPassword(t *testing.T) {
	t.Parallel()
	sim, note := startSimulator(t, plugintest.Options{}), filepath.Join(t.TempDir(), "refused")
	call := func(password string) error {
		link, _ := runLink(t, plugin.Config{RCONAddress: sim.RCONAddress, RCONPassword: password, RefusalFile: note})
		_, err := link.RCON(t.Context(), "status")
		return err
	}
	for attempts := 1; attempts <= 2; attempts++ {
		for range 6 {
			wantError(t, call("hunter2"), plugin.ErrUnreachable, "RCON password")
		}
		if err := call(sim.RCONPassword); err != nil || sim.WrongPasswords() != attempts {
			t.Fatalf("after %d attempts, want %d, the right password got %v", sim.WrongPasswords(), attempts, err)
		}
		if err := os.Chtimes(note, time.Time{}, time.Now().Add(-time.Minute)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNothingListensAndNothingAnswersDiffer(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t, plugintest.Options{})
	sim.Kill()
	link, _ := runLink(t, plugin.Config{RCONAddress: sim.RCONAddress, RCONPassword: "x"})
	_, err := link.RCON(t.Context(), "status")
	wantError(t, err, plugin.ErrUnreachable, "Nothing accepts", sim.RCONAddress, "rcon.port", "+ip 0.0.0.0")

	mute := got(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer mute.Close()
	link, _ = runLink(t, plugin.Config{RCONAddress: mute.Addr().String(), RCONPassword: "x"})
	until(t, "the error names the silence", func() bool {
		_, err = link.RCON(within(t, 100*time.Millisecond), "status")
		return strings.Contains(err.Error(), "did not answer")
	})
	wantError(t, err, plugin.ErrUnreachable, "frozen")
}

func TestTheEnginesLogLineIsLeftOut(t *testing.T) {
	t.Parallel()
	r := simulate(t, rconOnly)
	for _, c := range []struct{ stamp, line string }{
		{"L 12/25/2026 - 15:30:31: ", `x "secret"`}, {"", `x "secret"`}, {"", "// a\nx secret"},
	} {
		r.sim.Handle("x", func([]string) string {
			return c.stamp + `rcon from "198.51.100.1:5": command "` + c.line + "\"\r\nkept\n"
		})
		if printed := got(r.link.RCON(t.Context(), c.line))(t); printed != "kept\n" {
			t.Errorf("%q got %q", c.line, printed)
		}
	}
}

// A game whose frames stop just after the plugin dials never sends its greeting.
func TestAMissingGreetingIsNotBlamedOnACurrentPlugin(t *testing.T) {
	t.Parallel()
	r := simulate(t, rconOnly)
	r.hibernate(true)
	conn := got(net.Dial("tcp", r.config.Listen))(t)
	defer conn.Close()
	got(conn.Write(intentFrame("1", "ping", "{}")))(t)
	got(io.ReadAll(conn))(t)
	if problems := r.link.Status(t.Context()).Problems; len(problems) != 1 || problems[0].Code != "no_frames" {
		t.Errorf("got %+v", problems)
	}
}

func TestABusyPortIsRetriedWhileRCONWorks(t *testing.T) {
	t.Parallel()
	holder := got(net.Listen("tcp", "127.0.0.1:0"))(t)
	sim := startSimulator(t, plugintest.Options{})
	link, _ := runLink(t, plugin.Config{Listen: holder.Addr().String(), RCONAddress: sim.RCONAddress, RCONPassword: sim.RCONPassword})
	wantWords(t, awaitProblem(t, link, "port_busy").Remedy, "socket.port")
	got(link.State(t.Context()))(t)

	_ = holder.Close()
	sim.Dial(link.Address(), plugin.Tokens{})
	awaitStatus(t, link, "the socket is served", func(s plugin.Status) bool { return s.Via == plugin.ViaSocket && len(s.Problems) == 0 })
}

func TestFlushFetchesWithoutAWatcher(t *testing.T) {
	t.Parallel()
	r := simulate(t, rconOnly)
	r.sim.Emit("first", nil)
	if err := r.link.Flush(within(t, time.Millisecond)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with no reader yet, it must wait, and gave %v", err)
	}
	log := readEvents(t, r.link)
	if err := r.link.Flush(t.Context()); err != nil || len(log.of("first")) != 1 {
		t.Fatalf("got %+v, %v", log.of("first"), err)
	}

	const sent, backlog = 9000, 8192
	thaw := r.sim.Freeze() // so that no poll falls within the burst
	for i := range sent {
		r.sim.Emit("burst", map[string]int{"i": i})
	}
	thaw()
	if err := r.link.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	if events := log.of("burst"); len(events) != backlog || events[0].Lost != sent-backlog {
		t.Errorf("got %d events", len(events))
	}
}

func TestABurstOutrunsTheSocketsWindow(t *testing.T) {
	t.Parallel()
	r := simulate(t, socketOnly)
	for range 8000 {
		r.sim.Emit("burst", nil)
	}
	for i, event := range watchEvents(t, r.link).await("burst", 8000) {
		if event.Seq != int64(i+1) || event.Lost != 0 {
			t.Fatalf("event %d is %+v", i, event)
		}
	}
}

var withoutBridge = map[string]func(*testing.T, *rig){"no bridge": func(t *testing.T, r *rig) {
	r.Console("sm plugins unload mcp_bridge")
	if s := r.link.Status(t.Context()); s.Via != plugin.ViaRCON || s.Responsive || len(s.Problems) != 1 || s.Problems[0].Code != "no_plugin" {
		t.Errorf("the status is %+v", s)
	}
	_, err := r.link.Send(within(t, linkPatience), "ping", nil)
	wantError(t, err, plugin.ErrUnreachable, "sm plugins load mcp_bridge")

	for i, name := range awkwardNames {
		r.Join(uint32(i+1), 2, name)
	}
	state := got(r.link.State(t.Context()))(t)
	if !state.FromStatus || state.Map != "ctf_2fort" || len(state.Players) != len(awkwardNames) {
		t.Fatalf("the state is %+v", state)
	}
	for i, p := range state.Players {
		if !showsName(p.Name, awkwardNames[i]) || p.SteamID != "[U:1:"+string(rune('1'+i))+"]" || p.Bot || p.Address == "" {
			t.Errorf("%q is listed as %+v", awkwardNames[i], p)
		}
	}
	if change := got(r.link.Load(t.Context(), "mcp_bridge"))(t); !change.OK {
		t.Errorf("loading the bridge gave %+v", change)
	}
}}

func TestRCONAlone(t *testing.T)     { runSuite(t, withoutBridge, simulate, rconOnly) }
func TestLiveRCONAlone(t *testing.T) { runSuite(t, withoutBridge, liveRig, rconOnly) }
