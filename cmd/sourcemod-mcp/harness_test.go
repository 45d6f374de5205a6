package main

import (
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// asProgram makes the test binary run as the program itself.
const asProgram = "SM_MCP_TEST_AS_PROGRAM"

// patience bounds a wait for something that should take moments.
const patience = 60 * time.Second

type object = map[string]any

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// command runs the program in its own process, out of reach of the user's config.
func command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	cmd := exec.Command(self, args...)
	cmd.Dir = home
	cmd.Env = append(os.Environ(), asProgram+"=1", "SM_MCP_CONFIG=", "SM_RCON_PASSWORD=",
		"HOME="+home, "XDG_CONFIG_HOME="+home, "AppData="+home, "GORACE=atexit_sleep_ms=0")
	t.Cleanup(func() {
		if cmd.Process != nil {
			_ = cmd.Process.Kill() // it has usually ended
		}
	})
	return cmd
}

// An outcome is what a finished run printed, and its exit code.
type outcome struct {
	stdout, stderr string
	code           int
}

func runProgram(t testing.TB, args ...string) outcome {
	t.Helper()
	return finish(t, command(t, args...))
}

func finish(t testing.TB, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// want checks the exit code, and that the run printed each text.
func (o outcome) want(t testing.TB, code int, texts ...string) outcome {
	t.Helper()
	if o.code != code {
		t.Fatalf("the exit code is %d, want %d\n%s%s", o.code, code, o.stdout, o.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(o.stdout+o.stderr, text) {
			t.Errorf("%q is not in the output:\n%s%s", text, o.stdout, o.stderr)
		}
	}
	return o
}

// connectStdio starts the program on a config, with an MCP client on its stdio.
func connectStdio(t testing.TB, config string) (*mcp.ClientSession, *exec.Cmd) {
	t.Helper()
	cmd := command(t, config)
	return connectTo(t, cmd), cmd
}

func connectTo(t testing.TB, cmd *exec.Cmd) *mcp.ClientSession {
	t.Helper()
	cmd.Stderr = t.Output()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "0"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: cmd, TerminateDuration: patience}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() }) // fails if the test has killed it
	return session
}

// callTool calls a tool that must not fail, and returns its structured result.
func callTool(t testing.TB, session *mcp.ClientSession, name string, arguments object) object {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if result.IsError {
		t.Fatalf("%s: %s", name, result.Content[0].(*mcp.TextContent).Text)
	}
	structured, _ := result.StructuredContent.(object)
	return structured
}

// writeConfig saves a config in a new folder. Sections that it lacks get free ports and an empty game folder.
func writeConfig(t testing.TB, config object) string {
	t.Helper()
	whole := object{
		"socket": object{"port": freePort(t)},
		"http":   object{"port": freePort(t)},
		"paths":  object{"gameRoot": emptyGame(t)},
	}
	maps.Copy(whole, config)
	text, err := json.Marshal(whole)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "config.json")
	putFile(t, path, string(text))
	return path
}

func emptyGame(t testing.TB) string {
	t.Helper()
	game := filepath.Join(t.TempDir(), "tf")
	for _, dir := range []string{"cfg", "addons/sourcemod/scripting", "addons/sourcemod/plugins"} {
		if err := os.MkdirAll(filepath.Join(game, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return game
}

// initLive sets real SourceMod up as a user would, with init, and returns the config.
func initLive(t testing.TB, game *plugintest.Live) string {
	t.Helper()
	plugintest.RequireMock(t)
	_, rconPort, err := net.SplitHostPort(game.RCONAddress)
	if err != nil {
		t.Fatal(err)
	}
	putFile(t, filepath.Join(game.GameDir, "cfg", "server.cfg"), `rcon_password "`+game.RCONPassword+`"`)
	config := filepath.Join(t.TempDir(), "config.json")
	runProgram(t, "init", game.GameDir, config, "--rcon-port", rconPort, "--socket-port", strconv.Itoa(freePort(t))).want(t, 0)
	// Tests that serve the panel run side by side, so none can have the default port.
	putFile(t, config, strings.Replace(fileText(t, config), "{", `{"http": {"port": `+strconv.Itoa(freePort(t))+`},`, 1))
	game.Load("mcp_bridge")
	return config
}

func putFile(t testing.TB, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func fileText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

var (
	firstPort  = rand.Int64N(16_000)
	portsTried atomic.Int64
)

// freePort stays below the ports that the system gives out, one of which could be taken before its test listens.
func freePort(t testing.TB) int {
	t.Helper()
	for range 1000 {
		port := 10_000 + int(firstPort+portsTried.Add(1))%16_000
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil && listener.Close() == nil {
			return port
		}
	}
	t.Fatal("no port is free")
	return 0
}

func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
