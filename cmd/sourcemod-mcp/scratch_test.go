package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// heldAtStart keeps the game in the plugin's start-up until the file "resume" exists.
const heldAtStart = `PrintToServer("held"); while (!FileExists("resume")) {}`

// A workshop is real SourceMod with no extension, set up by init.
type workshop struct {
	t      *testing.T
	game   *plugintest.Live
	config string
}

func newWorkshop(t *testing.T) workshop {
	t.Helper()
	t.Parallel()
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	return workshop{t, game, initLive(t, game)}
}

func script(statements string) object {
	return object{"description": "a test", "source": "public void OnPluginStart() { " + statements + " }\n"}
}

// startScript starts the program, and has it load a script.
func (w workshop) startScript() (*mcp.ClientSession, *exec.Cmd) {
	w.t.Helper()
	session, program := connectStdio(w.t, w.config)
	run := callTool(w.t, session, "run_scratch", script(`PrintToServer("value=%d", 6 * 7);`))
	if run["ok"] != true || run["output"] != "value=42\n" || !w.scriptIsLoaded() {
		w.t.Fatalf("run_scratch gave %v", run)
	}
	return session, program
}

func (w workshop) scriptIsLoaded() bool {
	return strings.Contains(w.game.Console("sm plugins list"), "mcp_scratch_")
}

// traces lists what is left of scratch scripts, on disk and in the game.
func (w workshop) traces() (found []string) {
	for _, dir := range []string{w.game.GameDir, filepath.Dir(w.config)} {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if strings.Contains(filepath.Base(path), "mcp_scratch_") {
				found = append(found, path)
			}
			return nil // files come and go during the walk
		})
	}
	if w.scriptIsLoaded() {
		found = append(found, "a loaded plugin")
	}
	return found
}

func (w workshop) kill(session *mcp.ClientSession, program *exec.Cmd) {
	w.t.Helper()
	if err := program.Process.Kill(); err != nil {
		w.t.Fatal(err)
	}
	_ = session.Close() // waits for the process, and reports the kill
}

// killDuring kills the program while the game runs [heldAtStart] for a call.
func (w workshop) killDuring(session *mcp.ClientSession, program *exec.Cmd, tool string, arguments object) {
	w.t.Helper()
	ended := make(chan error)
	go func() {
		_, err := session.CallTool(w.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		ended <- err
	}()
	w.game.WaitForOutput("held")
	w.kill(session, program)
	if err := <-ended; err == nil {
		w.t.Fatal("the call ended before the kill")
	}
	putFile(w.t, filepath.Join(w.game.GameDir, "resume"), "")
}

func TestLiveShutdownSweeps(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]os.Signal{"end of stdin": nil, "SIGTERM": syscall.SIGTERM, "Ctrl-C": os.Interrupt} {
		t.Run(name, func(t *testing.T) {
			if signal != nil && runtime.GOOS == "windows" {
				t.Skip("Windows cannot signal one process")
			}
			w := newWorkshop(t)
			session, program := w.startScript()
			if signal != nil {
				if err := program.Process.Signal(signal); err != nil {
					t.Fatal(err)
				}
				_ = session.Wait() // until its output ends
			}
			if err := session.Close(); err != nil {
				t.Errorf("the program ended with: %v", err)
			}
			if left := w.traces(); left != nil {
				t.Errorf("left behind: %q", left)
			}
		})
	}
}

func TestLiveRestartAfterAKillSweeps(t *testing.T) {
	w := newWorkshop(t)
	w.kill(w.startScript())
	if !w.scriptIsLoaded() {
		t.Fatal("the kill left nothing to sweep")
	}
	runProgram(t, "call", "list_scratch", "--config", w.config).want(t, 0, `"count": 0`)
	if left := w.traces(); left != nil {
		t.Errorf("left behind: %q", left)
	}
}

func TestLiveTakeoverKeepsScriptsAndDropsAHalfStartedOne(t *testing.T) {
	w := newWorkshop(t)
	leader, program := w.startScript()
	follower, _ := connectStdio(t, w.config)
	finished := len(w.traces())

	w.killDuring(leader, program, "run_scratch", script(heldAtStart))
	eventually(t, "the half-started script is gone", func() bool { return len(w.traces()) == finished })
	if list := w.game.Console("sm plugins list"); strings.Count(list, "mcp_scratch_") != 1 {
		t.Errorf("one script should be loaded:\n%s", list)
	}
	if killed := callTool(t, follower, "kill_all_scratch", nil); fmt.Sprint(killed["killed"]) != "1" || w.traces() != nil {
		t.Errorf("kill_all_scratch gave %v, and left %q", killed, w.traces())
	}
}

func TestLiveKillDuringApplyIsRolledBack(t *testing.T) {
	w := newWorkshop(t)
	sourceMod := filepath.Join(w.game.GameDir, "addons", "sourcemod")
	source, smx := filepath.Join(sourceMod, "scripting", "shop.sp"), filepath.Join(sourceMod, "plugins", "shop.smx")
	build := func(title, statements string) object {
		putFile(t, source, `public Plugin myinfo = { name = "`+title+`" };`+"\n"+script(statements)["source"].(string))
		return object{"source": source}
	}
	runs := func(title string) bool {
		return strings.Contains(w.game.Console("sm plugins info shop"), "Title: "+title)
	}

	session, program := connectStdio(t, w.config)
	callTool(t, session, "apply_plugin", build("Old", ""))
	old := fileText(t, smx)
	w.killDuring(session, program, "apply_plugin", build("New", heldAtStart))
	if !runs("New") {
		t.Fatal("the kill left nothing to take back")
	}

	connectStdio(t, w.config)
	eventually(t, "the old build runs again", func() bool { return runs("Old") })
	if fileText(t, smx) != old {
		t.Error("the file is not the old one")
	}
}
