package plugin_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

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

func TestSuccessiveProcessesTryAWrongPasswordOnce(t *testing.T) {
	t.Parallel()
	sim, note := startSimulator(t, plugintest.Options{}), filepath.Join(t.TempDir(), "refused")
	process := func(password string) *plugin.Link {
		link, _ := runLink(t, plugin.Config{RCONAddress: sim.RCONAddress, RCONPassword: password, RefusalFile: note})
		return link
	}
	refuse := func(password string, attempts int) {
		t.Helper()
		for range 11 {
			_, err := process(password).RCON(t.Context(), "status")
			wantError(t, err, plugin.ErrUnreachable, "RCON password", "--retry-password", "removeip")
		}
		if sim.WrongPasswords() != attempts {
			t.Fatalf("%d attempts, want %d", sim.WrongPasswords(), attempts)
		}
	}
	refuse("hunter2", 1)
	wantError(t, process("hunter2").RetryPassword(), plugin.ErrInvalid, "try again in")

	if err := os.Chtimes(note, time.Time{}, time.Now().AddDate(0, -1, 0)); err != nil {
		t.Fatal(err)
	}
	refuse("hunter2", 1)
	if err := process("hunter2").RetryPassword(); err != nil {
		t.Fatal(err)
	}
	refuse("hunter2", 2)
	refuse("hunter3", 3)
	got(process(sim.RCONPassword).RCON(t.Context(), "status"))(t)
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

var withoutBridge = map[string]func(*testing.T, *rig){"no bridge": func(t *testing.T, r *rig) {
	r.Console("sm plugins unload mcp_bridge")
	if s := r.link.Status(t.Context()); s.Via != plugin.ViaRCON || s.Responsive || len(s.Problems) != 1 || s.Problems[0].Code != "no_plugin" {
		t.Errorf("the status is %+v", s)
	}
	_, err := r.link.Send(within(t, linkPatience), plugin.ActionPing, nil)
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

func TestRCONAlone(t *testing.T) { runSuite(t, withoutBridge, simulate, rconOnly) }

func TestLiveRCONAlone(t *testing.T) { runSuite(t, withoutBridge, liveRig, rconOnly) }
