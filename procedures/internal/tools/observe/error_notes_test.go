package observe_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestGetErrorsReachesBeforeTheStart(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	for message, hours := range map[string]int{"last night": 23, "last week": 7 * 24} {
		at := time.Now().Add(-time.Duration(hours) * time.Hour)
		file := filepath.Join(config.Paths.GameRoot, "addons/sourcemod/logs", errorlog.NameFor(at))
		apptest.PutFile(t, file, at.Format("L 02/01/2006 - 15:04:05: [a.smx] ")+message+"\n")
		if err := os.Chtimes(file, at, at); err != nil {
			t.Fatal(err)
		}
	}
	app := apptest.Start(t, config)
	app.ExpectErrors(nil, "last night×1")
	app.ExpectErrors(args{"since": "1d"}, "last night×1")
	app.ExpectErrors(args{"since": "22h"}, "")
	app.ExpectErrors(args{"since": "2w"}, "last week×1 last night×1")
	app.ExpectErrors(args{"until": "2d"}, "last week×1")
	expectNote(app, "get_errors", args{"since": "2w"}, "")
}

func TestGetErrorsOfAPluginThatIsNotThereOrDoesNotRun(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	apptest.PutFile(t, filepath.Join(app.Paths.Plugins, "shop.smx"), "")
	apptest.PutFile(t, filepath.Join(app.Paths.Plugins, "disabled", "hats.smx"), "")
	game.Console("sm plugins load shop.smx")
	app.LogException("deleted", "x")
	for name, want := range map[string]string{
		"shop.sp": "", "shpo": "There is no plugin shpo.smx on this server. The nearest name is shop.smx.",
		"hats": "disabled/hats.smx is not running", "deleetd": "The nearest name is deleted.smx.",
	} {
		expectNote(app, "get_errors", args{"plugin": name}, want)
	}
	app.ExpectErrors(args{"plugin": `addons\sourcemod\plugins\Deleted.SMX`}, "x×1")
	app.Refuses("get_errors", args{"plugin": "../x"}, router.BadRequest, "plugin: ")
	expectNote(apptest.Offline(t), "get_errors", args{"plugin": "shop"}, "the game does not answer")
}

func TestGetErrorsSaysWhyALogMayBeSilent(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	core, logs := filepath.Join(app.Paths.SourceMod, "configs", "core.cfg"), filepath.Join(app.Paths.SourceMod, "logs")
	apptest.PutFile(t, core, "\"Core\"\r\n{\r\n\t// \"Logging\" \"off\"\r\n\t\"Logging\"\t\"on\"\r\n}")
	expectNote(app, "get_errors", args{}, "")
	apptest.PutFile(t, core, strings.Replace(apptest.FileText(t, core), `"on"`, `"off"`, 1))
	expectNote(app, "get_errors", args{}, `"Logging" "off"`)

	apptest.Call[args](app, "set_capture", args{"enabled": false})
	app.LogException("a", "during")
	expectNote(app, "get_errors", args{}, "1 errors were passed over")
	app.ExpectErrors(args{"until": "0s"}, "during×1")

	if err := os.RemoveAll(logs); err != nil {
		t.Fatal(err)
	}
	expectNote(app.As("viewer"), "get_errors", args{}, "There is no folder addons/sourcemod/logs,")
	apptest.PutFile(t, logs, "a file in the folder's place")
	expectNote(app, "get_errors", args{}, "An error log cannot be read")
	apptest.Call[args](app, "set_capture", args{"enabled": true})
	expectNote(app, "wait_for_event", args{"actions": []string{"sm_error"}, "timeoutMs": 0}, "An error log cannot be read")
}
