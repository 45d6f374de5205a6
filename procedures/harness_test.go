package procedures

import (
	"encoding/json"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// patience bounds a wait for something that should take moments.
const patience = 60 * time.Second

// args is a procedure's input.
type args = map[string]any

// A testApp is a started app and someone who calls it, at first the owner.
type testApp struct {
	*App
	t      testing.TB
	caller router.Caller
	logs   *logBuffer
	// paths are the default server's.
	paths gamePaths
}

// startApp opens and starts an app, as the only process on its config.
func startApp(t testing.TB, config Config) *testApp {
	t.Helper()
	logs := &logBuffer{}
	app, err := Open(t.Context(), config, Options{
		Version: "test",
		Logger:  slog.New(slog.NewTextHandler(logs, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := app.Close(); err != nil {
			t.Error(err)
		}
		if t.Failed() {
			t.Logf("the app's log:\n%s", logs)
		}
	})
	if err := app.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	app.Sweep()
	return &testApp{App: app, t: t, caller: app.Owner("test"), logs: logs, paths: app.servers.all[0].paths}
}

// testConfig has its own folders, socket port and tokens, and an empty game folder.
func testConfig(t testing.TB) Config {
	t.Helper()
	return Config{File: filepath.Join(t.TempDir(), configName), ServerConfig: testServerConfig(t)}
}

func testServerConfig(t testing.TB) ServerConfig {
	t.Helper()
	var server ServerConfig
	server.Socket.Host, server.Socket.Port = defaultHost, freePort(t)
	server.Socket.PluginToken, server.Socket.ServerToken = "plugin-token-of-a-test", "server-token-of-a-test"
	server.Paths.GameRoot = filepath.Join(t.TempDir(), "tf")
	for _, dir := range []string{"cfg", "addons/sourcemod/scripting", "addons/sourcemod/plugins", "addons/sourcemod/logs"} {
		if err := os.MkdirAll(filepath.Join(server.Paths.GameRoot, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return server
}

// offlineApp has folders, but no game runs in them.
func offlineApp(t testing.TB) *testApp {
	t.Helper()
	return startApp(t, testConfig(t))
}

// restart closes the app and starts another on the same config. It sweeps nothing on the way out.
func (a *testApp) restart() *testApp {
	a.t.Helper()
	if err := a.Close(); err != nil {
		a.t.Fatal(err)
	}
	return startApp(a.t, a.config)
}

// as returns the same app with a caller who has another role.
func (a *testApp) as(role string, servers ...string) *testApp {
	other := *a
	other.caller = router.Caller{ID: "2", Name: "a " + role, Role: role, Device: "test", Scopes: servers}
	return &other
}

// try calls a procedure. A string input is JSON text, and any other is encoded.
func (a *testApp) try(path string, input any) (json.RawMessage, error) {
	raw, err := json.Marshal(input)
	if text, isText := input.(string); isText || input == nil {
		raw = []byte(text)
	}
	if err != nil {
		return nil, err
	}
	return a.Router().Call(router.WithCaller(a.t.Context(), a.caller), path, raw)
}

// call calls a procedure that must return no error, and decodes its result.
func call[Out any](a *testApp, path string, input any) (out Out) {
	a.t.Helper()
	result, err := a.try(path, input)
	if err != nil {
		a.t.Fatalf("%s %v: %v", path, input, err)
	}
	if err := json.Unmarshal(result, &out); err != nil {
		a.t.Fatalf("%s gave %s: %v", path, result, err)
	}
	return out
}

// refuses checks that a call fails with the code, and a message that holds the text.
func (a *testApp) refuses(path string, input any, code router.Code, text string) {
	a.t.Helper()
	result, err := a.try(path, input)
	if err == nil {
		a.t.Errorf("%s %v gave %s, want %s with %q", path, input, result, code, text)
	} else if got := router.AsError(err); got.Code != code || !strings.Contains(got.Message, text) {
		a.t.Errorf("%s %v gave %s %q, want %s with %q", path, input, got.Code, got.Message, code, text)
	}
}

func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// putFile writes a file and the folders above it.
func putFile(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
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

func freePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func (s *ServerConfig) useRCON(t testing.TB, address, password string) {
	t.Helper()
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		s.RCON.Port, err = strconv.Atoi(port)
	}
	if err != nil {
		t.Fatal(err)
	}
	s.RCON.Host, s.RCON.Password = host, password
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
