package plugintest

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcon"
)

const greeterSource = `#include <sourcemod>
public void OnPluginStart() {
	RegServerCmd("greet", Greet);
	HookEvent("player_say", Heard);
	CreateTimer(0.1, Ring);
}
Action Greet(int args) { PrintToServer("hello"); return Plugin_Handled; }
void Ring(Handle timer) { PrintToServer("the timer rang"); }
void Heard(Event event, const char[] name, bool quiet) {
	char text[128];
	event.GetString("text", text, sizeof text);
	PrintToServer("%N said <%s>", GetClientOfUserId(event.GetInt("userid")), text);
}
`

func dialLive(t *testing.T, live *Live) *rcon.Client {
	t.Helper()
	client := rcon.NewClient(live.RCONAddress, live.RCONPassword)
	t.Cleanup(client.Disconnect)
	return client
}

func TestLivePluginAnswersOverRCON(t *testing.T) {
	t.Parallel()
	live := StartLive(t, LiveOptions{Tick: true})
	live.Install("greeter", greeterSource)
	live.Load("greeter")

	replies, err := dialLive(t, live).Exec(t.Context(), "greet", "sm version")
	if err != nil || !strings.Contains(replies[0], "hello\n") || !strings.Contains(replies[1], "SourceMod Version") {
		t.Fatalf("got %q, %v", replies, err)
	}
}

func TestLiveStartsWithoutErrors(t *testing.T) {
	t.Parallel()
	RequireMock(t)
	live := StartLive(t, LiveOptions{})
	if logs, _ := filepath.Glob(live.sourceModPath("logs", "errors_*")); len(logs) > 0 {
		t.Errorf("a fresh server wrote %s", logs)
	}
	if reply := live.Console("changelevel cp_badlands"); reply != "" {
		t.Errorf("changelevel printed %q", reply)
	}
	if reply := live.Console("rcon_password"); !strings.Contains(reply, live.RCONPassword) {
		t.Errorf("rcon_password printed %q", reply)
	}
}

func TestLiveSocketExtensionIsOptional(t *testing.T) {
	t.Parallel()
	RequireMock(t)
	for _, socket := range []bool{false, true} {
		reply := StartLive(t, LiveOptions{Socket: socket}).Console("sm exts load socket")
		if strings.Contains(reply, "successfully") != socket {
			t.Errorf("with Socket %v: %q", socket, reply)
		}
	}
}

func TestLiveFramesRunAndPlayersChat(t *testing.T) {
	t.Parallel()
	live := StartLive(t, LiveOptions{})
	live.Install("greeter", greeterSource)
	live.Load("greeter")
	live.Say(live.Join(7, 2, `A's "B" %s`), "gg; quit")
	live.WaitForOutput(`A's "B" %s said <gg; quit>`)
	live.WaitForOutput("the timer rang")
}

func TestLiveRestartKeepsFilesAddressAndCount(t *testing.T) {
	t.Parallel()
	live := StartLive(t, LiveOptions{})
	live.Install("greeter", greeterSource)
	if _, err := dialLive(t, live).Exec(t.Context(), "echo a", "echo b"); err != nil {
		t.Fatal(err)
	}

	live.Kill()
	if _, err := dialLive(t, live).Exec(t.Context(), "greet"); !errors.Is(err, rcon.ErrDial) {
		t.Errorf("a killed server gave %v", err)
	}
	live.Restart()
	replies, err := dialLive(t, live).Exec(t.Context(), "greet")
	if err != nil || replies[0] != "hello\n" || live.RoundTrips() != 2 {
		t.Errorf("got %q, %v after %d round trips", replies, err, live.RoundTrips())
	}
}

func TestLiveFrozenServerAnswersOnceThawed(t *testing.T) {
	t.Parallel()
	live := StartLive(t, LiveOptions{})
	client := dialLive(t, live)
	thaw := live.Freeze()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if replies, err := client.Exec(ctx, "echo early"); err == nil {
		t.Errorf("a frozen server answered %q", replies)
	}
	thaw()
	if replies, err := client.Exec(t.Context(), "echo late"); err != nil || replies[0] != "late \n" {
		t.Errorf("got %q, %v", replies, err)
	}
}

func TestLiveInstallBridgeFollowsItsSourcesAndSettings(t *testing.T) {
	t.Parallel()
	live := StartLive(t, LiveOptions{})
	for _, word := range []string{"first", "second"} {
		live.InstallBridge(fstest.MapFS{
			"include/word.inc": {Data: []byte(`#define WORD "` + word + "\"\n")},
			"mcp_bridge.sp": {Data: []byte(`#include <sourcemod>
#include <word>
public void OnPluginStart() {
	CreateConVar("built_" ... WORD, "unset");
	AutoExecConfig(false, "word");
}`)},
		}, map[string][]byte{"cfg/sourcemod/word.cfg": []byte("built_" + word + " configured\n")})
		if reply := live.Console("built_" + word); !strings.Contains(reply, `= "configured"`) {
			t.Errorf("the %s build: %q", word, reply)
		}
	}
}

func TestLiveOutsideServerIsLeftAsFound(t *testing.T) {
	RequireMock(t)
	server := StartLive(t, LiveOptions{})
	source := server.sourceModPath("scripting", "greeter.sp")
	server.writeFile(source, []byte("the admin's own"))
	t.Setenv(envGame, server.GameDir)
	t.Setenv(envRCON, server.RCONAddress)
	t.Setenv(envRCONPassword, server.RCONPassword)
	t.Cleanup(func() { outside.client = nil })

	t.Run("borrow", func(t *testing.T) {
		live := StartLive(t, LiveOptions{})
		live.Install("greeter", greeterSource)
		live.Load("greeter")
	})

	if server.RoundTrips() == 0 || !strings.Contains(server.Console("greet"), "Unknown command") {
		t.Error("the plugin was not loaded over RCON and unloaded")
	}
	if content, _ := os.ReadFile(source); string(content) != "the admin's own" {
		t.Errorf("the source is now %q", content)
	}
	if _, err := os.Stat(server.sourceModPath("plugins", "greeter.smx")); err == nil {
		t.Error("the plugin's file is still there")
	}
}

func TestLiveSpcompHasItsIncludes(t *testing.T) {
	t.Parallel()
	spcomp := exec.CommandContext(t.Context(), Spcomp(t), "greeter.sp")
	spcomp.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(spcomp.Dir, "greeter.sp"), []byte(greeterSource), 0o600); err != nil {
		t.Fatal(err)
	}
	if printed, err := spcomp.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, printed)
	}
}
