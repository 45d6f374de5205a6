package maps_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remotetest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/maps"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/players"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type args = apptest.Args

func list(app *apptest.App) maps.List { return apptest.Call[maps.List](app, "list_maps", nil) }

func want(t *testing.T, what string, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("%s: %q is not in %s", what, part, text)
		}
	}
}

func layServer(t *testing.T, dir string) {
	for _, name := range []string{
		"maps/ctf_2fort.bsp", "maps/ctf_2fort.nav", "maps/pl_packed.bsp.bz2", "maps/graphs/ctf_2fort.ain", "maps/jump/easy.bsp", "maps/KOTH_Loud.BSP",
		"custom/pack/maps/cp_custom.bsp", "custom/pack/maps/ctf_2fort.bsp", "custom/sounds/sound/a.wav", "custom/readme.txt", "download/maps/pl_fetched.bsp",
		"../steamapps/workshop/content/440/77/cp_shared.bsp",
	} {
		apptest.PutFile(t, filepath.Join(dir, name), "VBSP")
	}
	apptest.PutFile(t, dir+"/cfg/server.cfg", "exec rotation\n")
	apptest.PutFile(t, dir+"/cfg/rotation.cfg", "mapcyclefile \"evening.txt\"\n")
	apptest.PutFile(t, dir+"/evening.txt", "\uFEFF// Evenings\r\nctf_2fort\r\ncp_custon\r\npl_fetched\r\nworkshop/78\r\npl_packed\r\ncp_custon")
}

func TestAStoppedServerIsReadWhereverItsFilesAre(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB, string) remotetest.Host{"disk": nil, "sftp": remotetest.Pterodactyl, "ftp": remotetest.FTP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, config := t.TempDir(), procedures.Config{File: filepath.Join(t.TempDir(), "config.json")}
			layServer(t, dir+"/tf")
			if start == nil {
				config = apptest.Config(t)
				config.Paths.GameRoot = dir + "/tf"
			} else {
				host := start(t, dir)
				config.Remote = procedures.Remote{URL: strings.TrimSuffix(host.String(), "/") + "/tf", Password: host.Password, KeyFile: host.KeyFile, HostKey: host.HostKey}
			}
			got := list(apptest.Start(t, config))
			want(t, "maps", got.Maps, "[cp_custom ctf_2fort jump/easy KOTH_Loud pl_fetched workshop/cp_shared.ugc77]")
			want(t, "missing", got.Missing, "[cp_custon pl_packed]")
			want(t, "cycle", got.Cycle, "[{2 ctf_2fort installed  } {3 cp_custon missing cp_custom } {4 pl_fetched installed  } {5 workshop/78 workshop  }")
			want(t, "notes", got.Notes, "taken to be evening.txt")
			want(t, "unread", got.Unread, "[the current map could not be read")
			if got.CycleFile != "evening.txt" || got.CyclePath != "" || got.Current != "" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestTheCycleIsTheFileThatTheGameFindsFirst(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	app.Plant("maps/ctf_2fort.bsp", "VBSP")
	if got := list(app); got.Cycle != nil || got.Unread != nil || got.Current != "ctf_2fort" {
		t.Errorf("with no file: %+v", got)
	} else {
		want(t, "with no file", got.Notes, "no map cycle")
	}
	for _, file := range []string{"cfg/mapcycle_default.txt", "mapcycle.txt", "cfg/mapcycle.txt", "custom/Zoo/cfg/mapcycle.txt", "custom/pack/cfg/mapcycle.txt"} {
		path := app.Plant(file, "ctf_2fort\n")
		if got := list(app); got.CycleFile != file || got.CyclePath != path || (got.Notes != nil) != strings.Contains(file, "default") {
			t.Errorf("after %s was added: %+v", file, got)
		}
	}
	app.Plant("cfg/cycles/night.txt", "// none yet\n")
	game.Console(`mapcyclefile "Cycles\Night.txt"`)
	found := "cfg/cycles/night.txt"
	if asked := "cfg/Cycles/Night.txt"; apptest.Exists(filepath.Join(app.Paths.GameRoot, asked)) { // on a disk that ignores case
		found = asked
	}
	if got := list(app.As("viewer")); got.CycleFile != found || got.Cycle == nil || len(got.Cycle) != 0 || got.CyclePath != "" {
		t.Errorf("an empty cycle, for a viewer: %+v", got)
	}
}

func TestWhatCannotBeReadSaysSo(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	app.Plant("maps/ctf_2fort.bsp", "VBSP")
	app.Plant("cfg/mapcycle.txt", "\xff\xfec\x00p\x00")
	want(t, "UTF-16", list(app).Unread, "cfg/mapcycle.txt could not be read", "UTF-16")

	apptest.PutFile(t, filepath.Join(app.Paths.GameRoot, "../outside.txt"), "hush\n")
	game.Console(`mapcyclefile "../outside.txt"`)
	want(t, "outside", list(app).Unread, "outside the allowed roots")
	if got := fmt.Sprint(list(app.As("viewer"))); strings.Contains(got, "hush") || strings.Contains(got, app.Paths.GameRoot) {
		t.Errorf("a viewer is told %s", got)
	}

	app.Plant("custom/pack.vpk", "")
	app.Plant("cfg/mapcycle.txt", "cp_packed\n")
	game.Kill()
	got := list(app)
	want(t, "an archive", got.Unread, "custom/pack.vpk could not be read")
	want(t, "an archive", got.Cycle, "cp_packed unknown")
}

func TestMapsBehindLinksCount(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Simulated(t, plugin.ViaRCON)
	shared, folder := t.TempDir(), filepath.Dir(app.Plant("maps/ctf_2fort.bsp", "VBSP"))
	apptest.PutFile(t, shared+"/cp_shared.bsp", "VBSP")
	for _, name := range []string{"cp_shared.bsp", "cp_gone.bsp"} {
		gamefstest.Link(t, filepath.Join(shared, name), filepath.Join(folder, name))
	}
	want(t, "maps", list(app).Maps, "[cp_shared ctf_2fort]")
}

func TestWithoutFilesTheGameIsAsked(t *testing.T) {
	t.Parallel()
	config := procedures.Config{File: filepath.Join(t.TempDir(), "config.json")}
	config.Socket.Port = apptest.FreePort(t)
	game := apptest.Simulate(t, &config.ServerConfig, plugin.ViaRCON)
	app := apptest.Start(t, config)
	got := list(app)
	want(t, "maps", got.Maps, "[cp_badlands cp_dustbowl ctf_2fort koth_harvest_final pl_upward]")
	want(t, "unread", got.Unread, "[the map cycle could not be read: there is no game folder")
	game.Kill()
	app.Refuses("list_maps", nil, router.ServiceUnavailable, "neither the files nor the game")
}

func TestModerateSuggestsTheNearestMap(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Simulated(t, plugin.ViaRCON)
	app.Plant("maps/cp_badlands.bsp", "VBSP")
	change := func(name string, confirm bool) players.Moderation {
		return apptest.Call[players.Moderation](app.As("moderator"), "moderate", args{"action": "change_map", "map": name, "confirm": confirm})
	}
	for _, name := range []string{"cp_badlnds", "badlands", "CP_Badlands.bsp"} {
		want(t, name, change(name, false).Hint, "did you mean cp_badlands?")
		want(t, name, change(name, true).Error, "did you mean cp_badlands?")
	}
	if told := change("cp_badlands.bsp", false).Hint + change("workshop/1", false).Hint + change("pl_upward", true).Error; strings.Contains(told, "did you mean") {
		t.Errorf("a map is suggested: %s", told)
	}
}

const printCycle = `
public void OnPluginStart() { RegServerCmd("print_cycle", Print); }
Action Print(int args) {
	ArrayList maps = view_as<ArrayList>(ReadMapList());
	char name[64];
	for (int i = 0; i < maps.Length; i++) { maps.GetString(i, name, sizeof(name)); PrintToServer("%s", name); }
	return Plugin_Handled;
}`

func TestLiveSourceModPlaysTheEntriesWithNoFault(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		app.Plant("evening.txt", "cp_badlands\n")
		app.Plant("cfg/evening.txt", "\uFEFFcp_badlands\r\n// cp_badlands\r\n;cp_badlands\r\n ctf_2fort \r\ncp_badlands // late\r\ncp_badlands.bsp\r\ncp_gone\r\n\r\ncp_badlands")
		game.Console("mapcyclefile evening.txt")
		game.Install("print_cycle", printCycle)
		game.Load("print_cycle")

		got := list(app)
		var sound []string
		for _, entry := range got.Cycle {
			if entry.Status == "installed" && entry.Warning == "" {
				sound = append(sound, entry.Map)
			}
		}
		if played := strings.Fields(game.Console("print_cycle")); len(sound) != 2 || !slices.Equal(played, sound) || got.Unread != nil || got.Current == "" {
			t.Errorf("SourceMod plays %v, and we say %+v", played, got)
		}
		wrong := apptest.Call[players.Moderation](app, "moderate", args{"action": "change_map", "map": "cp_bdlands", "confirm": true})
		want(t, "a wrong map", wrong.Error, "did you mean cp_badlands?")
	})
}
