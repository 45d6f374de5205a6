package plugins_test

import (
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func upload(app *apptest.App, name string, files texts) (id string) {
	app.T.Helper()
	packed := []byte(apptest.FileText(app.T, pack(app, name, files)))
	begun := apptest.Call[plugins.Upload](app, "packages.begin_upload", args{"fileName": name, "size": len(packed)})
	for piece := range slices.Chunk(packed, 1+len(packed)/3) {
		begun = apptest.Call[plugins.Upload](app, "packages.upload_piece", args{"upload": begun.Upload, "offset": begun.Received, "data": base64.StdEncoding.EncodeToString(piece)})
	}
	return begun.Upload
}

func preview(app *apptest.App, id string) plugins.PackagePreview {
	app.T.Helper()
	return apptest.Call[plugins.PackagePreview](app, "packages.preview", args{"upload": id})
}

func expectUploads(app *apptest.App, want int) {
	app.T.Helper()
	if found := app.FindFiles(func(path string) bool { return filepath.Base(filepath.Dir(path)) == "uploads" }); len(found) != want {
		app.T.Errorf("the uploads are %q, want %d", found, want)
	}
}

func TestAnUploadInstallsOnlyAsItWasShown(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	id := upload(app, "skins-1.zip", texts{"cfg/skins.cfg": "a 1", "sound/a.wav": "a"})
	if entry := app.LastAudited(); entry.Procedure != "packages.begin_upload" {
		t.Errorf("a piece is in the audit log: %+v", entry)
	}
	app.As("moderator").Refuses("packages.upload_piece", args{"upload": id, "data": "YQ=="}, router.Forbidden, "")
	app.Refuses("packages.upload_piece", args{"upload": id, "data": "not base64"}, router.BadRequest, "data")
	app.Refuses("packages.begin_upload", args{"fileName": "big.zip", "size": 1<<30 + 1}, router.PayloadTooLarge, "1024 MiB")

	first := preview(app, id)
	expectFates(t, first.PackageChange, texts{"cfg/skins.cfg": "created", "sound/a.wav": "created"})
	app.Plant("sound/a.wav", "the owner's")
	if got := apptest.Call[plugins.ShownInstall](app, "packages.install", args{"upload": id, "shown": first.Shown}); got.OK || !got.Outdated {
		t.Errorf("a file that the preview did not name was replaced: %+v", got)
	}
	expectFiles(app, texts{"sound/a.wav": "the owner's", "cfg/skins.cfg": ""})
	expectUploads(app, 1)

	got := apptest.Call[plugins.ShownInstall](app, "packages.install", args{"upload": id, "shown": preview(app, id).Shown})
	expectFates(t, got.PackageChange, texts{"cfg/skins.cfg": "created", "sound/a.wav": "updated"})
	expectPackages(app, "skins 1")
	expectUploads(app, 0)

	id = upload(app, "skins-2.zip", texts{"sound/a.wav": "b"})
	if next := preview(app, id); next.Replaces == nil || next.Replaces.Version != "1" {
		t.Errorf("the upgrade replaces %+v", next.Replaces)
	}
	app = app.Restart()
	expectUploads(app, 0)
	app.Refuses("packages.preview", args{"upload": id}, router.NotFound, "send the file again")
}

func TestLiveAPreviewSaysWhatAPackageNeeds(t *testing.T) {
	app, _ := apptest.Live(t, plugin.ViaRCON)
	release := shopRelease(app, "1", "")
	built := apptest.Call[spcomp.Build](app, "compile", args{"source": app.PutSource("needy.sp", `native void Credits();
		public SharedPlugin __pl_store = {name = "store", file = "store.smx", required = 1};
		public Extension __ext_rest = {name = "REST", file = "rest.ext", autoload = 1, required = 1};
		`+apptest.OnStart("Credits();"))})
	expectNeeds := func(want ...string) {
		t.Helper()
		shown := preview(app, upload(app, "shop.zip", release))
		var got []string
		for _, need := range shown.Needs {
			got = append(got, need.Name+" "+need.State)
		}
		slices.Sort(got)
		if diff := cmp.Diff(want, got); diff != "" || shown.Unchecked != "" {
			t.Errorf("%s\n%s", shown.Unchecked, diff)
		}
	}
	expectNeeds() // the bank has the shop's native
	release["shop/plugins/needy.smx"] = apptest.FileText(t, built.SMXPath)
	expectNeeds("Credits missing", "REST missing", "store missing")
	release["shop/extensions/x64/rest.ext.so"] = "an extension"
	expectNeeds("Credits unknown", "REST included", "store missing")
}

func TestLiveAnUndoRunsThePluginsThatAreBack(t *testing.T) {
	app, _ := apptest.Live(t, plugin.ViaRCON)
	undo := func(back int) {
		t.Helper()
		change := apptest.Call[plugins.PackageChanges](app, "packages.changes", nil).Changes[back]
		if got := apptest.Call[plugins.UndonePackage](app, "packages.undo", args{"id": change.ID}); !got.OK || !change.CanUndo || got.Note != "" {
			t.Fatalf("%+v gives %+v", change, got)
		}
	}
	expect := func(version, gone string) {
		t.Helper()
		expectRunning(app, "a_shop.smx", version)
		expectRunning(app, "only"+version+".smx", version)
		if app.Runs(gone) {
			t.Errorf("%s runs", gone)
		}
	}
	install(app, "shop-1.zip", shopRelease(app, "1", ""))
	install(app, "shop-2.zip", shopRelease(app, "2", ""))
	apptest.Call[any](app, "remove_package", args{"name": "shop"})
	undo(0)
	expect("2", "only1.smx")
	undo(2)
	expect("1", "only2.smx")
	undo(4)
	if expectPackages(app); app.Runs("a_shop.smx") || app.Runs("only1.smx") {
		t.Error("the plugins of an install that was undone run")
	}
	app.Refuses("packages.undo", args{"id": 999}, router.NotFound, "999")
}

func TestAFileLeadsToItsPluginsAndTheirTests(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	for name, text := range (texts{
		"a.sp":                      "#include <sourcemod>\n#include <shared>\n#include \"a/info.sp\"\n#include \"a/menu\"",
		"b.sp":                      "\uFEFF#include <shared>\r\n/* #include \"a/info.sp\" */",
		"a/info.sp":                 "public Plugin myinfo = {};",
		"a/menu.inc":                "#include \"deep.sp\"",
		"a/deep.sp":                 "#include \"menu.inc\"",
		"include/shared.inc":        "",
		"include/unused.inc":        "",
		"a_test.sp":                 "#include <shared>",
		"tests/menu_test.sp":        "#include \"../a/deep.sp\"",
		"shop/src/shop.sp":          "#include \"..\\common\\money.sp\"",
		"shop/common/money.sp":      "",
		"shop/tests/buying_test.sp": "",
		"bank/scripting/bank.sp":    "",
		"bank/translations/x.txt":   "",
	}) {
		app.Plant(sm+"scripting/"+name, text)
	}
	for file, want := range (texts{
		"a.sp":                    "a.sp | a_test.sp menu_test.sp",
		"b.sp":                    "b.sp | ",
		"a/info.sp":               "a.sp | a_test.sp menu_test.sp",
		"a/deep.sp":               "a.sp | a_test.sp menu_test.sp",
		"include/shared.inc":      "a.sp b.sp | a_test.sp menu_test.sp",
		"include/unused.inc":      " | ",
		"a_test.sp":               " | a_test.sp",
		"shop/common/money.sp":    "shop.sp | buying_test.sp",
		"bank/translations/x.txt": "bank.sp | ",
	}) {
		names := func(procedure string) string {
			sources := apptest.Call[plugins.RelatedSources](app, procedure, args{"path": file}).Sources
			for i := range sources {
				sources[i] = filepath.Base(sources[i])
			}
			return strings.Join(sources, " ")
		}
		if got := names("plugins.of_file") + " | " + names("plugins.tests_of"); got != want {
			t.Errorf("%s gives %q, want %q", file, got, want)
		}
	}
}
