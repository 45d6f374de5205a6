// Package apptest starts the whole app for a test, which then calls it through
// the router as any door would.
package apptest

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/setup"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Patience bounds a wait for something that should take moments.
const Patience = 60 * time.Second

// Args is a procedure's input.
type Args = map[string]any

// An App is a started app and someone who calls it, at first the owner.
type App struct {
	*procedures.App
	T      testing.TB
	Caller router.Caller
	Config procedures.Config
	Logs   *LogBuffer
	// Paths are the default server's.
	Paths game.Paths
}

// Start opens and starts an app, as the only process on its config.
func Start(t testing.TB, config procedures.Config) *App {
	t.Helper()
	config.DataDir = cmp.Or(config.DataDir, filepath.Join(filepath.Dir(config.File), "sourcemod-mcp-data"))
	config.Paths.ScratchDir = cmp.Or(config.Paths.ScratchDir, filepath.Join(filepath.Dir(config.File), "scratch"))
	logs := &LogBuffer{}
	app, err := procedures.Open(t.Context(), config, procedures.Options{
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
	given := config.Paths
	paths := game.FindPaths(context.Background(), local.Disk{}, game.Paths{
		GameRoot: given.GameRoot, Scripting: given.ScriptingDir, Plugins: given.PluginsDir,
		Cfg: given.CfgDir, Scratch: given.ScratchDir, Spcomp: config.Compiler.SpcompBin,
	})
	for _, dir := range []*string{&paths.GameRoot, &paths.SourceMod, &paths.Scripting, &paths.Plugins, &paths.Cfg} {
		*dir = filepath.FromSlash(*dir) // as results spell them
	}
	return &App{App: app, T: t, Caller: app.Owner("test"), Config: config, Logs: logs, Paths: paths}
}

// Config has its own folders, socket port and tokens, and an empty game folder.
func Config(t testing.TB) procedures.Config {
	t.Helper()
	return procedures.Config{File: filepath.Join(t.TempDir(), "config.json"), ServerConfig: ServerConfig(t)}
}

func ServerConfig(t testing.TB) procedures.ServerConfig {
	t.Helper()
	var server procedures.ServerConfig
	server.Socket.Host, server.Socket.Port = setup.Loopback, FreePort(t)
	server.Socket.PluginToken, server.Socket.ServerToken = "plugin-token-of-a-test", "server-token-of-a-test"
	server.Paths.GameRoot = filepath.Join(t.TempDir(), "tf")
	for _, dir := range []string{"cfg", "addons/sourcemod/scripting", "addons/sourcemod/plugins", "addons/sourcemod/logs"} {
		if err := os.MkdirAll(filepath.Join(server.Paths.GameRoot, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return server
}

// Offline has folders, but no game runs in them.
func Offline(t testing.TB) *App {
	t.Helper()
	return Start(t, Config(t))
}

// Restart closes the app and starts another on the same config. It sweeps nothing on the way out.
func (a *App) Restart() *App {
	a.T.Helper()
	if err := a.Close(); err != nil {
		a.T.Fatal(err)
	}
	return Start(a.T, a.Config)
}

// As returns the same app with a caller who has another role.
func (a *App) As(role string, servers ...string) *App {
	other := *a
	other.Caller = router.Caller{ID: "2", Name: "a " + role, Role: role, Device: "test", Scopes: servers}
	return &other
}

// Try calls a procedure. A string input is JSON text, and any other is encoded.
func (a *App) Try(path string, input any) (json.RawMessage, error) {
	raw, err := json.Marshal(input)
	if text, isText := input.(string); isText || input == nil {
		raw = []byte(text)
	}
	if err != nil {
		return nil, err
	}
	return a.Router().Call(router.WithCaller(a.T.Context(), a.Caller), path, raw)
}

// Call calls a procedure that must return no error, and decodes its result.
func Call[Out any](a *App, path string, input any) (out Out) {
	a.T.Helper()
	result, err := a.Try(path, input)
	if err != nil {
		a.T.Fatalf("%s %v: %v", path, input, err)
	}
	if err := json.Unmarshal(result, &out); err != nil {
		a.T.Fatalf("%s gave %s: %v", path, result, err)
	}
	return out
}

// Refuses checks that a call fails with the code, and a message that holds the text.
func (a *App) Refuses(path string, input any, code router.Code, text string) {
	a.T.Helper()
	result, err := a.Try(path, input)
	if err == nil {
		a.T.Errorf("%s %v gave %s, want %s with %q", path, input, result, code, text)
	} else if got := router.AsError(err); got.Code != code || !strings.Contains(got.Message, text) {
		a.T.Errorf("%s %v gave %s %q, want %s with %q", path, input, got.Code, got.Message, code, text)
	}
}

func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

var (
	firstPort  = rand.Int64N(16_000)
	portsTried atomic.Int64
)

// FreePort stays below the ports that the system gives out, one of which could be taken before its test listens.
func FreePort(t testing.TB) int {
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

func UseRCON(t testing.TB, s *procedures.ServerConfig, address, password string) {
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

type LogBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *LogBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *LogBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func Tokens(s procedures.ServerConfig) plugin.Tokens {
	return plugin.Tokens{Plugin: s.Socket.PluginToken, Server: s.Socket.ServerToken}
}

func SocketAddress(s procedures.ServerConfig) string {
	return net.JoinHostPort(s.Socket.Host, strconv.Itoa(s.Socket.Port))
}
