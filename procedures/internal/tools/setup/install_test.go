package setup

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// install does what init does for a new config, on any machine.
func install(t *testing.T, fsys gamefs.FS, hints Hints) (*game.Server, Installation) {
	t.Helper()
	ctx, dataDir := router.WithCaller(t.Context(), access.Owner("test")), t.TempDir()
	hints.RCONHost = "game.invalid"
	found := must(FindGame(ctx, fsys, "/home", hints))(t)
	settings := must(found.Propose(ctx, nil))(t).Settings
	settings.Name, settings.FS = game.DefaultServer, fsys
	settings.Paths.Spcomp, settings.Paths.Scratch = plugintest.Spcomp(t), t.TempDir()

	db := must(store.Open(ctx, dataDir))(t)
	t.Cleanup(func() { db.Close() })
	opts := game.Options{Store: db, DataDir: dataDir, Jobs: new(game.Jobs), Log: slog.New(slog.DiscardHandler)}
	s := must(game.NewFleet(ctx, opts, []game.Settings{settings}))(t).Named(game.DefaultServer)
	return s, must(found.Install(ctx, []*game.Server{s}))(t)
}

func TestLiveInstancesOnAnotherMachineAreKeptApart(t *testing.T) {
	t.Parallel()
	const sourceMod = "serverfiles/tf/addons/sourcemod"
	fsys := machineWith(t, sourceModAt(sourceMod), files{
		sourceMod + "/logs/L1.log": "", sourceMod + "/extensions/socket.ext.so": "", sourceMod + "/scripting/mcp_bridge.sp": "// an older one",
		"serverfiles/tf/cfg/tf2server.cfg":   "rcon_password one",
		"serverfiles/tf/cfg/tf2server-2.cfg": "rcon_password two\nhostport 27016",
	})
	first, installed := install(t, fsys, Hints{ServerCfg: "tf2server"})
	if got := strings.Join(installed.Replaced, " "); got != "/home/"+sourceMod+"/scripting/mcp_bridge.sp" {
		t.Errorf("replaced %s", got)
	}
	second, _ := install(t, fsys, Hints{ServerCfg: "tf2server-2"})
	third, _ := install(t, fsys, Hints{ServerCfg: "tf2server", RCONPort: 27017})

	ports := machine{fsys}.readDialledPorts(t.Context(), first.Paths.GameRoot)
	for i, s := range []*game.Server{first, second, third} {
		if want := DefaultSocketPort + i; s.SocketPort != want || ports[ports.fileOf(s.RCONPort)] != want {
			t.Errorf("the instance on %d has the socket port %d, and the files have %v", s.RCONPort, s.SocketPort, ports)
		}
		for _, check := range inspect(t.Context(), s, plugin.Status{}).checkInstallation(t.Context()) {
			if check.Status != checkOK {
				t.Errorf("the instance on %d: %+v", s.RCONPort, check)
			}
		}
	}
}
