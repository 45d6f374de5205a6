package plugins_test

import (
	"archive/zip"
	"crypto/rand"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type texts = map[string]string

const sm = "addons/sourcemod/"

// pack returns the path of a new zip file.
func pack(app *apptest.App, name string, files texts) string {
	var packed strings.Builder
	w := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, _ := w.Create(name)
		_, _ = io.WriteString(file, files[name])
	}
	w.Close()
	path := filepath.Join(app.Paths.Scratch, name)
	apptest.PutFile(app.T, path, packed.String())
	return path
}

func install(app *apptest.App, name string, files texts) plugins.PackageChange {
	app.T.Helper()
	return apptest.Call[plugins.PackageChange](app, "install_package", args{"path": pack(app, name, files)})
}

func expectFates(t *testing.T, got plugins.PackageChange, want texts) {
	t.Helper()
	fates := texts{}
	for _, file := range got.Files {
		fates[strings.TrimPrefix(file.Path, sm)] = file.Fate
	}
	if diff := cmp.Diff(want, fates); diff != "" || !got.OK {
		t.Errorf("ok is %v, the error %q, and the fates differ:\n%s", got.OK, got.Error, diff)
	}
}

// expectFiles takes "" for no file.
func expectFiles(app *apptest.App, want texts) {
	app.T.Helper()
	for name, text := range want {
		if data, _ := os.ReadFile(filepath.Join(app.Paths.GameRoot, name)); string(data) != text {
			app.T.Errorf("%s holds %.40q, want %.40q", name, data, text)
		}
	}
}

func expectPackages(app *apptest.App, want ...string) {
	app.T.Helper()
	var got []string
	for _, p := range apptest.Call[plugins.PackageList](app, "list_packages", nil).Packages {
		got = append(got, p.Name+" "+p.Version)
	}
	if !slices.Equal(got, want) {
		app.T.Errorf("the packages are %q, want %q", got, want)
	}
}

func TestAPackageRespectsWhatTheOwnerDid(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Simulated(t, plugin.ViaRCON)
	app.Plant(sm+"scripting/include/colors.inc", "colors")
	v1 := texts{
		"plugins/shop.smx": "1", "plugins/hats.smx": "1", "plugins/idle.smx": "1", "plugins/old.smx": "1", "plugins/disabled/extra.smx": "1",
		"cfg/edited.cfg": "price 1\n", "configs/plain.txt": "1", "configs/dropped.txt": "1", "scripting/include/colors.inc": "colors",
	}
	if got := install(app, "shop-1.0.zip", v1); !got.OK || !app.Runs("old.smx") || app.Runs("disabled/extra.smx") {
		t.Fatalf("%+v", got)
	}
	if again := install(app, "shop-1.0.zip", v1); !again.OK || again.HistoryID != 0 || again.Counts["unchanged"] != len(v1) {
		t.Errorf("the same again: %+v", again)
	}
	app.Plant("cfg/edited.cfg", "price 5\nrcon_password hunter2\n")
	app.Plant(sm+"configs/dropped.txt", "mine")
	apptest.Call[plugins.Change](app, "unload_plugin", args{"name": "hats", "disable": true})
	apptest.Call[plugins.Change](app, "unload_plugin", args{"name": "idle"})
	apptest.Call[plugins.Change](app, "load_plugin", args{"name": "extra", "enable": true})

	v2 := pack(app, "Shop-2.0.zip", texts{
		"w/plugins/shop.smx": "2", "w/plugins/hats.smx": "2", "w/plugins/idle.smx": "2", "w/plugins/disabled/extra.smx": "2",
		"w/cfg/edited.cfg": "price 2\n", "w/configs/plain.txt": "2", "w/sound/till.wav": "2", "w/README": "2", "w/scripting/include/colors.inc": "colors",
	})
	want := texts{
		"plugins/shop.smx": "updated", "plugins/disabled/hats.smx": "updated", "plugins/idle.smx": "updated", "plugins/extra.smx": "updated", "plugins/old.smx": "deleted",
		"cfg/edited.cfg": "kept", "configs/plain.txt": "updated", "configs/dropped.txt": "kept", "sound/till.wav": "created", "w/README": "skipped",
		"scripting/include/colors.inc": "unchanged",
	}
	expectFates(t, apptest.Call[plugins.PackageChange](app, "install_package", args{"path": v2, "dryRun": true}), want)
	expectFiles(app, texts{sm + "plugins/shop.smx": "1", sm + "plugins/old.smx": "1", "sound/till.wav": ""})
	expectPackages(app, "shop 1.0")

	upgrade := apptest.Call[plugins.PackageChange](app, "install_package", args{"path": v2})
	delete(want, "scripting/include/colors.inc")
	expectFates(t, upgrade, want)
	if diff := upgrade.Files[0].Diff; !strings.Contains(diff, "-price 5") || !strings.Contains(diff, "+price 2") || strings.Contains(diff, "hunter2") {
		t.Errorf("the diff is %q", diff)
	}
	expectFiles(app, texts{sm + "plugins/disabled/hats.smx": "2", sm + "plugins/hats.smx": "", sm + "plugins/old.smx": "", sm + "configs/plain.txt": "2"})
	if app.Runs("hats.smx") || app.Runs("idle.smx") || app.Runs("old.smx") || !app.Runs("extra.smx") || !strings.Contains(upgrade.Note, "not checked") {
		t.Errorf("%+v", upgrade)
	}
	if first := apptest.Call[plugins.PackageList](app, "list_packages", args{"name": "SHOP"}).Packages[0].Files[0]; first.Path != "cfg/edited.cfg" || first.State != "changed" {
		t.Errorf("the first file is %+v", first)
	}

	removal := apptest.Call[plugins.PackageChange](app, "remove_package", args{"name": "shop"})
	expectFates(t, removal, texts{
		"plugins/shop.smx": "deleted", "plugins/disabled/hats.smx": "deleted", "plugins/idle.smx": "deleted", "plugins/extra.smx": "deleted",
		"cfg/edited.cfg": "kept", "configs/plain.txt": "deleted", "sound/till.wav": "deleted", "scripting/include/colors.inc": "kept",
	})
	expectFiles(app, texts{"cfg/edited.cfg": "price 5\nrcon_password hunter2\n", sm + "configs/dropped.txt": "mine", "sound/till.wav": ""})
	expectPackages(app)
	app.Refuses("remove_package", args{"name": "shop"}, router.NotFound, "no package")

	apptest.Call[any](app, "history.undo", args{"id": removal.HistoryID})
	expectPackages(app, "shop 2.0")
	apptest.Call[any](app, "history.undo", args{"id": upgrade.HistoryID})
	expectPackages(app, "shop 1.0")
	expectFiles(app, texts{sm + "plugins/shop.smx": "1", sm + "plugins/old.smx": "1", "sound/till.wav": ""})
}

func TestARefusedPackageChangesNothing(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	install(app, "shop-1.0.zip", texts{"sound/till.wav": "shop"})
	app.Plant("sound/folder/x", "x")
	refuses := func(name, file string, code router.Code, text string) {
		t.Helper()
		app.Refuses("install_package", args{"path": pack(app, name, texts{"cfg/first.cfg": "x", file: "x"})}, code, text)
	}
	refuses("hats.zip", "sound/Till.wav", router.Conflict, "belongs to the package shop")
	refuses("hats.zip", "sound/folder", router.Conflict, "has a folder")
	refuses("hats.zip", sm+"logs/errors.log", router.Conflict, "may not change")
	refuses("hats.zip", sm+"data/mcp_bridge.tokens", router.Forbidden, "private")
	refuses("hats.zip", "plugins/mcp_bridge.smx", router.Forbidden, "the bridge plugin")
	refuses("hats.zip", "cfg/../../x", router.BadRequest, "leaves the game's folder")
	refuses("hats.zip", "plugins/a;quit.smx", router.BadRequest, "semicolon")
	refuses("hats.zip", "plugins/hats.smx", router.ServiceUnavailable, "cannot be checked without the game")
	refuses("shop-2.0.zip", "sound/other.wav", router.Conflict, "no file in common")
	refuses("v1.0.zip", "sound/other.wav", router.BadRequest, "cannot name a package")
	app.Refuses("install_package", args{}, router.BadRequest, "path or url")
	app.Refuses("install_package", args{"path": app.Config.DataDir}, router.Forbidden, "")
	if got := apptest.Call[plugins.PackageChange](app, "install_package", args{"path": pack(app, "hats.zip", texts{"sound/till.wav": "x"}), "dryRun": true}); got.OK || got.Files[0].Fate != "conflict" {
		t.Errorf("a dry run: %+v", got)
	}

	outside := t.TempDir()
	folder := filepath.Dir(filepath.Dir(app.PutSource("hats/cfg/first.cfg", "x")))
	if runtime.GOOS != "windows" { // which may make no symbolic links
		gamefstest.Link(t, outside, filepath.Join(app.Paths.GameRoot, "sound/linked"))
		gamefstest.Link(t, "first.cfg", filepath.Join(folder, "cfg/link.cfg"))
		refuses("hats.zip", "sound/linked/x", router.Forbidden, "outside")
		app.Refuses("install_package", args{"path": folder}, router.BadRequest, "is a link")
	}
	expectFiles(app, texts{"cfg/first.cfg": "", "sound/till.wav": "shop"})
	expectPackages(app, "shop 1.0")
	if left := app.FindFiles(func(path string) bool { return filepath.Base(path) == "unpacked" }); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

func TestAFolderOrOnePluginIsAPackage(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Simulated(t, plugin.ViaSocket)
	app.PutSource("hats-main/scripting/hats.sp", "source")
	got := apptest.Call[plugins.PackageChange](app, "install_package", args{"path": "hats-main"})
	if expectFates(t, got, texts{"scripting/hats.sp": "created"}); !strings.Contains(got.Note, "no compiled plugin") {
		t.Errorf("the note is %q", got.Note)
	}
	for _, step := range [][2]string{{"Shop-1.0.smx", "created"}, {"Shop-1.1.smx", "updated"}} {
		expectFates(t, apptest.Call[plugins.PackageChange](app, "install_package", args{"path": app.PutSource(step[0], step[0])}), texts{"plugins/Shop.smx": step[1]})
	}
	expectPackages(app, "hats main", "shop 1.1")
}

func TestSourceModItselfKeepsAdminsAndTheCompiler(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	before := texts{sm + "configs/admins_simple.ini": "ann 99:z\n", sm + "scripting/spcomp64": "ours", sm + "scripting/spcomp": "", sm + "bin/core.so": "old"}
	for name, text := range before {
		if text != "" {
			app.Plant(name, text)
		}
	}
	release := texts{
		sm + "configs/admins_simple.ini": "// none\n", sm + "scripting/spcomp64": "new", sm + "scripting/spcomp": "new", sm + "bin/core.so": "new",
		sm + "plugins/basechat.smx": "new", "addons/metamod/sourcemod.vdf": "new",
	}
	got := install(app, "sourcemod-1.13.0-git7300-linux.zip", release)
	expectFates(t, got, texts{
		"configs/admins_simple.ini": "kept", "scripting/spcomp64": "skipped", "scripting/spcomp": "skipped", "bin/core.so": "updated",
		"plugins/basechat.smx": "created", "addons/metamod/sourcemod.vdf": "created",
	})
	if !got.RestartNeeded || !strings.Contains(got.Note, "must restart") || !strings.Contains(got.Note, "compiler that we run is left") {
		t.Errorf("%+v", got)
	}
	app.Refuses("write_file", args{"path": "../bin/core.so", "content": "x"}, router.Forbidden, "outside")
	apptest.Call[any](app, "history.undo", args{"id": got.HistoryID})
	expectFiles(app, before)

	if err := os.RemoveAll(filepath.Join(app.Paths.GameRoot, "addons")); err != nil {
		t.Fatal(err)
	}
	install(app, "sourcemod.zip", release)
	expectFiles(app, texts{sm + "configs/admins_simple.ini": "// none\n", sm + "plugins/basechat.smx": "new", sm + "scripting/spcomp64": ""})
}

// It is not parallel, because it counts what the whole process allocates.
func TestALargeFileIsNeverHeldInMemory(t *testing.T) {
	const size = 40 << 20
	app := apptest.Offline(t)
	noise := make([]byte, size)
	rand.Read(noise)
	path := pack(app, "maps.zip", texts{"maps/big.bsp": string(noise)})

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	apptest.Call[plugins.PackageChange](app, "install_package", args{"path": path})
	removal := apptest.Call[plugins.PackageChange](app, "remove_package", args{"name": "maps"})
	apptest.Call[any](app, "history.undo", args{"id": removal.HistoryID})
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > size/4 {
		t.Errorf("%d bytes were allocated", after.TotalAlloc-before.TotalAlloc)
	}
	expectFiles(app, texts{"maps/big.bsp": string(noise)})
}
