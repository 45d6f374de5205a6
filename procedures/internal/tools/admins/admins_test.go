package admins_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remotetest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/admins"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type args = apptest.Args

const (
	simpleFile   = "addons/sourcemod/configs/admins_simple.ini"
	detailedFile = "addons/sourcemod/configs/admins.cfg"
	groupsFile   = "addons/sourcemod/configs/admin_groups.cfg"

	groups = "Groups\n{\n\"Full Admins\"\n{\nflags abz\nimmunity 99\n}\nMods\n{\nflags bc\nimmunity 10\n}\n}\n"
)

func list(app *apptest.App) admins.List { return apptest.Call[admins.List](app, "admins.list", nil) }

func set(app *apptest.App, input args) admins.Changed {
	app.T.Helper()
	return apptest.Call[admins.Changed](app, "admins.set", input)
}

func wantSaved(t *testing.T, got admins.Changed, change, why string) {
	t.Helper()
	if got.OK || got.Change != change || got.HistoryID == 0 || !strings.HasPrefix(got.Error, "saved, but not") || !strings.Contains(got.Error, why) {
		t.Errorf("got %+v, want %s and not in effect, for %q", got, change, why)
	}
}

func TestAChangeToBothFilesIsUndoneAsOne(t *testing.T) {
	t.Parallel()
	const simple, detailed = "// caf\xe9\r\nSTEAM_0:1:16 b", "\uFEFFAdmins\n{\nAnn\n{\nauth steam\nidentity [U:1:33]\nflags c\n}\n}"
	for name, start := range map[string]func(testing.TB, string) remotetest.Host{"sftp": remotetest.Pterodactyl, "ftp": remotetest.FTP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, config := t.TempDir(), procedures.Config{File: filepath.Join(t.TempDir(), "config.json")}
			apptest.PutFile(t, filepath.Join(dir, simpleFile), simple)
			apptest.PutFile(t, filepath.Join(dir, detailedFile), detailed)
			host := start(t, dir)
			config.Remote = procedures.Remote{URL: host.String(), Password: host.Password, KeyFile: host.KeyFile, HostKey: host.HostKey}
			app := apptest.Start(t, config)

			got := list(app)
			if a := got.Admins; len(a) != 1 || a[0].Flags != "bc" || a[0].InEffect != nil || fmt.Sprint(a[0].Places) != "[admins.cfg:3 admins_simple.ini:2]" || !strings.Contains(got.Notes[0], "does not answer") {
				t.Errorf("with the game down: %+v", got)
			}
			removed := set(app, args{"identity": "76561197960265761", "remove": true})
			wantSaved(t, removed, "removed", "when the game starts")
			app.FileIs(filepath.Join(dir, simpleFile), "// caf\xe9")
			app.FileIs(filepath.Join(dir, detailedFile), "\uFEFFAdmins\n{\n}")
			app.Refuses("admins.set", args{"identity": "[U:1:33]", "remove": true}, router.NotFound, "neither file has")

			apptest.Call[args](app, "history.undo", args{"id": removed.HistoryID})
			app.FileIs(filepath.Join(dir, simpleFile), simple)
			app.FileIs(filepath.Join(dir, detailedFile), detailed)
		})
	}
}

func TestRootIsBehindTheGate(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Simulated(t, plugin.ViaRCON)
	app.Plant(groupsFile, groups)
	file := app.Plant(simpleFile, "76561197960265799 z // not read, so no root admin\n")
	for _, step := range []struct {
		input  args
		reason string
	}{
		{args{"identity": "[U:1:1]", "flags": "bc"}, ""},
		{args{"identity": "[U:1:1]", "flags": "root"}, "gives [U:1:1] root"},
		{args{"identity": "[U:1:1]", "immunity": 5}, ""},
		{args{"identity": "[U:1:1]", "password": "hush"}, "changes the password"},
		{args{"identity": "[U:1:2]", "groups": []string{"Full Admins"}}, "gives [U:1:2] root"},
		{args{"identity": "[U:1:1]", "remove": true}, ""},
		{args{"identity": "[U:1:2]", "groups": []string{}}, "the last admin"},
		{args{"identity": "[U:1:71]"}, "gives [U:1:71] root"},
		{args{"identity": "[U:1:71]", "remove": true}, "the last admin"},
	} {
		before := apptest.FileText(t, file)
		got := set(app, step.input)
		if held := step.reason != ""; got.RequiresConfirmation != held || !strings.Contains(got.Reason, step.reason) || (apptest.FileText(t, file) == before) != held {
			t.Fatalf("%v gives %+v, want the gate for %q", step.input, got, step.reason)
		} else if held {
			step.input["confirm"] = true
			got = set(app, step.input)
		}
		if got.OK || got.HistoryID == 0 {
			t.Errorf("%v gives %+v on a game with no admin cache", step.input, got)
		}
	}
}

func TestPasswordsAreNeverTold(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Simulated(t, plugin.ViaRCON)
	app.Plant(simpleFile, "Bob b hush-old // it is hush-old\n")
	var told []string
	for _, call := range []struct {
		path  string
		input args
	}{
		{"admins.set", args{"identity": "Ann", "auth": "name", "flags": "z", "password": "hush-new"}},
		{"admins.set", args{"identity": "Ann", "auth": "name", "flags": "z", "password": "hush-new", "confirm": true}},
		{"admins.set", args{"identity": "Ann", "auth": "name", "file": "admins.cfg"}},
		{"admins.set", args{"identity": "Ann", "auth": "name", "password": "hush\"" + strings.Repeat("x", 70)}},
		{"admins.list", args{}}, {"history.list", args{}}, {"activity.list", args{}},
	} {
		result, err := app.Try(call.path, call.input)
		told = append(told, fmt.Sprintf("%s %v", result, err))
	}
	if all := strings.Join(told, "\n") + app.Logs.String(); strings.Contains(all, "hush") || strings.Count(all, `"hasPassword":true`) != 4 || !strings.Contains(told[5], "Bob b [8 bytes]") {
		t.Errorf("we told:\n%s", all)
	}
}

func TestEmptyFieldsThatWipeAnAdminAreWarnedOf(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Simulated(t, plugin.ViaRCON)
	app.Plant(simpleFile, "")
	for _, step := range []struct {
		input args
		want  string
	}{
		{args{"flags": "bc", "password": "hush"}, ""},
		{args{"password": ""}, "they now have no password; call history_undo"},
		{args{"flags": "b", "password": "hush"}, ""},
		{args{"name": "", "flags": "", "groups": []string{}, "password": "", "immunity": 5}, "they now have no rights and no password; call history_undo"},
		{args{"flags": "", "password": "", "immunity": 6}, ""},
	} {
		step.input["identity"] = "[U:1:77]"
		if got := strings.Join(set(app, step.input).Warnings, "\n"); !strings.HasPrefix(got, step.want) || step.want == "" && got != "" {
			t.Errorf("%v warns %q, want %q", step.input, got, step.want)
		}
	}
}

func TestCallsAtOnceLoseNoAdmin(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Simulated(t, plugin.ViaRCON)
	app.Plant(simpleFile, "")
	var calls sync.WaitGroup
	for account := range 8 {
		calls.Go(func() {
			if _, err := app.Try("admins.set", args{"identity": fmt.Sprintf("[U:1:%d]", account+1), "flags": "a"}); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	if got := list(app); got.Count != 8 || slices.ContainsFunc(got.Admins, func(a admins.Admin) bool { return a.InEffect != nil }) {
		t.Errorf("got %+v", got)
	}
}

func TestAMissingFolderIsNotTakenForNoAdmins(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.Paths.GameRoot = t.TempDir()
	apptest.Start(t, config).Refuses("admins.list", nil, router.PreconditionFailed, "does not exist")
}
