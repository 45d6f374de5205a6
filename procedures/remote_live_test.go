package procedures_test

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remotetest"
)

// A rented server is real SourceMod that an app knows only by a file login and RCON.
type rented struct {
	*apptest.App
	game *plugintest.Live
	// sourceMod is that folder as the login sees it.
	sourceMod string
	proxies   []*remotetest.Proxy
}

// rent runs init. A round trip to the host or the game takes at least delay.
func rent(t testing.TB, start remotetest.Starter, tunnel bool, delay time.Duration) rented {
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	apptest.PutFile(t, game.GameDir+"/cfg/server.cfg", "rcon_password \""+game.RCONPassword+"\"\n")
	_, rconPort, _ := net.SplitHostPort(game.RCONAddress)
	host := start(t, filepath.Dir(game.GameDir))
	url := host.String()
	if host.Password != "" {
		url = strings.Replace(url, "@", ":"+host.Password+"@", 1)
	}
	port, _ := strconv.Atoi(rconPort)
	report, err := procedures.Init(t.Context(), procedures.InitOptions{
		GameDir: url, ConfigFile: filepath.Join(t.TempDir(), "config.json"),
		HostKey: host.HostKey, KeyFile: host.KeyFile, Tunnel: tunnel, Spcomp: plugintest.Spcomp(t), RCONPort: port,
	})
	if err != nil {
		t.Fatal(err)
	}
	config, err := procedures.LoadConfig(report.ConfigFile)
	if err != nil {
		t.Fatal(err)
	}
	var proxies []*remotetest.Proxy
	if delay > 0 {
		slow, toHost := host.Behind(t, delay)
		toGame := remotetest.NewProxy(t, rconPort, delay)
		proxies = append(proxies, toHost, toGame)
		config.Remote.URL = strings.Replace(config.Remote.URL, host.HostPort(), slow.HostPort(), 1)
		config.RCON.Port, _ = strconv.Atoi(toGame.Port)
	}
	game.Console("sm plugins load mcp_bridge")
	return rented{apptest.Start(t, config), game, path.Join(host.Dir, filepath.Base(game.GameDir), "addons/sourcemod"), proxies}
}

// says calls a tool whose result must hold each text, and nothing of the mirror or the password.
func says(app *apptest.App, tool string, input apptest.Args, texts ...string) string {
	app.T.Helper()
	result := string(apptest.Call[json.RawMessage](app, tool, input))
	for _, text := range texts {
		if !strings.Contains(result, text) {
			app.T.Fatalf("%s %v lacks %s: %s", tool, input, text, result)
		}
	}
	if strings.Contains(result, "/mirror/") || strings.Contains(result, remotetest.Password) {
		app.T.Errorf("%s shows the mirror or the password: %s", tool, result)
	}
	return result
}

func zipOf(t *testing.T, file string, texts map[string]string) string {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	var archive strings.Builder
	writer := zip.NewWriter(&archive)
	if err := errors.Join(writer.AddFS(files), writer.Close()); err != nil {
		t.Fatal(err)
	}
	apptest.PutFile(t, file, archive.String())
	return file
}

const (
	shopSource = `#include <sourcemod>
#include "shop/prices.sp"
public Plugin myinfo = {name = "Shop"};
public void OnPluginStart() { RegServerCmd("shop_price", OnPrice); }
Action OnPrice(int args) { PrintToServer("price %d", Price(2)); return Plugin_Handled; }
`
	pricesSource = "#include <shop_rates>\nint Price(int item)\n{\n\tint prices[2] = {10, 20};\n\treturn prices[item - 0] * RATE;\n}\n"
	shopTest     = "#include <sourcemod>\n#include <testing>\n#include \"shop/prices.sp\"\npublic void Test_Price()\n{\n\tAssertEq(\"price\", Price(2), 20);\n}\n"
)

func TestLiveTheWholeLoopOnARentedServer(t *testing.T) {
	for kind, start := range remotetest.Kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := rent(t, start, kind == "OpenSSH", 0)
			type in = apptest.Args
			app, scripting := r.App, r.sourceMod+"/scripting/"
			checks := says(app, "doctor", in{}, `"ok":true`, "file login", "The running game sees")
			if warns := strings.Contains(checks, "clear text"); warns != strings.HasPrefix(app.Config.Remote.URL, remote.FTP+":") {
				t.Errorf("doctor says %s", checks)
			}
			for name, text := range map[string]string{"shop.sp": shopSource, "shop/prices.sp": pricesSource, "shop_test.sp": shopTest, "include/shop_rates.inc": "#define RATE 1\n"} {
				says(app, "write_file", in{"path": name, "content": text})
			}
			says(app, "apply_plugin", in{"source": "shop.sp"}, `{"ok":true`)

			says(app, "rcon_exec", in{"command": "shop_price"})
			says(app, "get_errors", in{}, "out-of-bounds", `"path":"`+scripting+`shop/prices.sp"`, "return prices[item - 0]")
			says(app, "run_tests", in{"path": "shop_test.sp"}, `{"ok":false`, `"file":"`+scripting+`shop_test.sp"`, scripting+"shop/prices.sp:5")
			says(app, "edit_file", in{"path": "shop/prices.sp", "old": "- 0", "new": "- x"})
			says(app, "compile", in{"source": "shop.sp"}, `"file":"`+scripting+`shop/prices.sp","line":5`)
			says(app, "edit_file", in{"path": "shop/prices.sp", "old": "- x", "new": "- 1"})
			says(app, "run_tests", in{"path": "shop_test.sp"}, `{"ok":true`)
			var applied struct{ HistoryID int }
			_ = json.Unmarshal([]byte(says(app, "apply_plugin", in{"source": "shop.sp"}, `{"ok":true`)), &applied)
			says(app, "rcon_exec", in{"command": "shop_price"}, "price 20")
			says(app, "history.undo", in{"id": applied.HistoryID}, `"ok":true`)
			says(app, "reload_plugin", in{"name": "shop"}, `"ok":true`)
			if printed := says(app, "rcon_exec", in{"command": "shop_price"}); strings.Contains(printed, "price 20") {
				t.Errorf("the undone build still runs: %s", printed)
			}

			// Someone else changes an include, to the same size and maybe within the same second.
			rate, include := in{"code": `PrintToServer("rate %d", RATE);`, "includes": []string{"shop_rates"}}, r.game.GameDir+"/addons/sourcemod/scripting/include/shop_rates.inc"
			for _, n := range []string{"2", "3"} {
				apptest.PutFile(t, include, "#define RATE "+n+"\n")
				says(app, "eval", rate, "rate "+n)
			}
			says(app, "search_api", in{"query": "RATE", "kind": "define"}, scripting+"include/shop_rates.inc")
			_ = os.Remove(include)
			says(app, "eval", rate, `{"ok":false`, "shop_rates")

			says(app, "write_file", in{"path": "hats.sp", "content": apptest.Versioned("1", "")})
			says(app, "compile", in{"source": "hats.sp"}, `{"ok":true`)
			build := apptest.FileText(t, r.game.GameDir+"/addons/sourcemod/scripting/hats.smx")
			hats := map[string]string{"addons/sourcemod/plugins/hats.smx": build, "addons/sourcemod/configs/hats/list.cfg": "cap"}
			says(app, "install_package", in{"path": zipOf(t, app.Config.Paths.ScratchDir+"/hats.zip", hats)}, `{"ok":true`)
			says(app, "list_plugins", in{}, "hats.smx")
			app.FileIs(r.game.GameDir+"/addons/sourcemod/configs/hats/list.cfg", "cap")
			says(app, "remove_package", in{"name": "hats"}, `{"ok":true`)
			if apptest.Exists(r.game.GameDir + "/addons/sourcemod/plugins/hats.smx") {
				t.Error("the package's plugin is still there")
			}

			says(app, "run_scratch", in{"description": "a test", "source": apptest.OnStart(`PrintToServer("scratch runs");`)}, "scratch runs")
			says(app, "kill_all_scratch", in{})
			says(app, "get_handles", in{}, "mcp_bridge.smx")
			says(app, "cfg.set_cvar", in{"path": "server.cfg", "cvar": "sm_show_activity", "value": "5"})
			says(app, "cvar.inspect", in{"name": "sm_show_activity"}, "cfg/server.cfg")
			says(app, "search_files", in{"pattern": "shop_price"}, "shop.sp")
			left, _ := filepath.Glob(r.game.GameDir + "/addons/sourcemod/plugins/*/mcp_scratch*")
			if temps, _ := filepath.Glob(r.game.GameDir + "/addons/sourcemod/*/.sourcemod-mcp*"); len(left)+len(temps) > 0 {
				t.Errorf("left behind: %q %q", left, temps)
			}
		})
	}
}
