package main

import (
	"archive/zip"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// zipOf returns the path of a new archive.
func zipOf(t *testing.T, name string, files map[string]string) string {
	t.Helper()
	var packed strings.Builder
	w := zip.NewWriter(&packed)
	for name, text := range files {
		file, _ := w.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = io.WriteString(file, text)
	}
	w.Close()
	path := filepath.Join(t.TempDir(), name)
	putFile(t, path, packed.String())
	return path
}

// upload presses a button that opens the browser's file chooser, and chooses a file there.
func (b *tab) upload(button, path string) {
	b.t.Helper()
	b.click(button)
	b.do(chromedp.SetUploadFiles("input[type=file]", []string{path}))
}

func wantUploads(t *testing.T, config string, want int) {
	t.Helper()
	eventually(t, "dataDir has the uploads that it should", func() bool {
		count := 0
		_ = filepath.WalkDir(filepath.Dir(config), func(path string, _ fs.DirEntry, _ error) error {
			if filepath.Base(filepath.Dir(path)) == "uploads" {
				count++
			}
			return nil
		})
		return count == want
	})
}

func TestPanelUploadsALargePackageThroughAnotherProcess(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, dir, sections := simulatedGame(t)
	config := writeConfig(t, sections)
	agent, _ := connectStdio(t, config)
	callTool(t, agent, "list_packages", nil) // it now runs the calls of every process
	b.enter(config)
	noise := make([]byte, 9<<20) // more than one request may hold
	_, _ = rand.Read(noise)
	large := zipOf(t, "maps-1.0.zip", map[string]string{"maps/cp_huge.bsp": string(noise), "cfg/huge.cfg": "a 1\n", "README.md": ""})

	b.goTo("Packages")
	b.sees("No packages are installed")
	b.inspect("packages-empty")
	release := b.holdAnswer("packages.upload_piece", func() { b.upload("Choose a file…", large) })
	b.sees("Uploading maps-1.0.zip", "0 B of 9.0 MB")
	b.inspect("packages-uploading")
	wantUploads(t, config, 1)
	b.click("Cancel")
	release()
	wantUploads(t, config, 0)

	b.upload("Choose a file…", large)
	b.sees("Install maps 1.0", "Adds 2 files", "maps/cp_huge.bsp", "Leaves out 1 file")
	putFile(t, filepath.Join(dir, "cfg/huge.cfg"), "a 2\n")
	b.click("Install")
	b.sees("something changed after the preview", "Keeps 1 file")
	release = b.holdAnswer("packages.install", func() { b.click("Install") })
	b.sees("Installing maps-1.0.zip")
	b.goTo("Files")
	release()
	b.sees("maps 1.0 is installed")
	if fileText(t, filepath.Join(dir, "maps/cp_huge.bsp")) != string(noise) {
		t.Error("the map is not the one that was sent")
	}
	wantUploads(t, config, 0)

	b.goTo("Packages")
	b.sees("The server keeps its own cfg/huge.cfg", "maps-1.0.zip, uploaded")
	b.upload("Choose a file…", zipOf(t, "evil.zip", map[string]string{"../x.cfg": ""}))
	b.sees("evil.zip: the package is refused")
	wantUploads(t, config, 0)

	unrelated := zipOf(t, "maps.zip", map[string]string{"sound/a.wav": "a"})
	b.upload("Choose a file…", unrelated)
	b.sees("maps.zip needs a name")
	b.click("Name it…")
	b.fill("Name", "sounds")
	b.click("Preview")
	b.sees("Install sounds")
	b.visit("/packages")
	wantUploads(t, config, 0)

	b.visit("/activity?procedure=packages.install")
	b.sees("of the package maps", "cp_huge.bsp was created")
	b.lacks("ticket=")
}

func TestLivePanelInstallsUpgradesRemovesAndUndoes(t *testing.T) {
	t.Parallel()
	b, game := enterLive(t)
	plugins := filepath.Join(game.GameDir, "addons/sourcemod/plugins")
	release := func(version, declarations, statements string) string {
		game.Install("built", "#include <sourcemod>\n"+declarations+`
			public Plugin myinfo = { name = "Shop", version = "`+version+`" };
			public void OnPluginStart() { `+statements+` }`)
		defer os.Remove(filepath.Join(plugins, "built.smx"))
		return zipOf(t, "shop-"+version+".zip", map[string]string{
			"shop/plugins/shop.smx": fileText(t, filepath.Join(plugins, "built.smx")), "shop/configs/shop.cfg": "price " + version + "\n",
			"shop/translations/shop" + version + ".phrases.txt": `"Phrases" {}`,
		})
	}
	wantRunning := func(version string) {
		t.Helper()
		if list := game.Console("sm plugins list"); version == "" && strings.Contains(list, "Shop") || version != "" && !strings.Contains(list, `"Shop" (`+version+")") {
			t.Errorf("want version %q in:\n%s", version, list)
		}
	}

	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.goTo("Packages")
	b.upload("Choose a file…", release("1.0", `public SharedPlugin __pl_basecomm = { name = "basecomm", file = "basecomm.smx", required = 1 };`, ""))
	b.sees("Install shop 1.0", "It needs", "on the server basecomm", "Adds 3 files")
	b.click("Install")
	b.sees("shop 1.0 is installed", "shop.smx running")
	wantRunning("1.0")

	putFile(t, filepath.Join(game.GameDir, "addons/sourcemod/configs/shop.cfg"), "price 99\n")
	b.upload("Upgrade shop", release("2.0", "native void Bank_Pay();", "Bank_Pay();"))
	b.sees("Upgrade shop from 1.0 to 2.0", "missing Bank_Pay", "Replaces 1 file", "Deletes 1 file", "Keeps 1 file")
	b.click("How the package's copy differs")
	b.sees("-price 99", "+price 2.0")
	b.inspect("packages-preview")
	b.click("Upgrade anyway")
	b.sees("shop 2.0 is not installed", "The server lacks: Bank_Pay", "the earlier builds are running again")
	b.inspect("packages-failed")
	wantRunning("1.0")

	b.upload("Upgrade shop", release("3.0", "", ""))
	b.click("Upgrade")
	b.sees("shop 3.0 is installed")
	wantRunning("3.0")
	b.click("Files of shop")
	b.sees("configs/shop.cfg changed")
	b.click("Done", "Undo Replaced shop 1.0 with 3.0", "Undo")
	b.sees("shop 1.0 is back", "Undone")
	wantRunning("1.0")
	b.inspect("packages")

	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.click("Remove shop")
	b.sees("Remove shop 1.0?", "configs/shop.cfg")
	b.click("Remove")
	b.sees("shop is removed", "No packages are installed")
	wantRunning("")
	b.click("Undo Removed shop 1.0", "Undo")
	b.sees("shop.smx running")
	wantRunning("1.0")

	b.visit("/activity?procedure=packages.undo")
	b.click("Redo the change to 2 files of the package shop")
	b.sees("shop.smx will be deleted", "plugins are loaded or unloaded")
	b.click("Redo")
	b.sees("Redid the change to 2 files of the package shop")
	wantRunning("")
}
