package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func TestPanelAsksAgainWhenACfgChanges(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, dir, config := simulatedGame(t)
	cfg := filepath.Join(dir, "cfg", "war.cfg")
	putFile(t, cfg, "mp_restartgame 1\n")
	b.enter(writeConfig(t, config))

	b.visit("/files?path=cfg/war.cfg")
	b.click("Save and apply")
	b.sees("war.cfg:1: mp_restartgame")
	putFile(t, cfg, "mp_restartgame 1\nchangelevel cp_badlands\n")
	b.click("Run it")
	b.sees("it has changed since you were asked", "war.cfg:2: changelevel")
	if slices.Contains(game.Commands(), "exec war.cfg") {
		t.Fatal("the file ran")
	}
	b.click("Run it")
	b.sees("The game has run this file")

	b.visit("/files?path=cfg/war.cfg")
	b.click("Delete…")
	putFile(t, cfg, "someone's work")
	b.click("Delete")
	b.sees("someone has changed it meanwhile")
	b.click("Delete")
	b.sees("No file is open")
}

func TestPanelKeepsWhatIsTypedDuringASlowSave(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, dir, config := simulatedGame(t)
	cfg := filepath.Join(dir, "cfg", "slow.cfg")
	putFile(t, cfg, "first")
	b.enter(writeConfig(t, config))
	b.visit("/files?path=cfg/slow.cfg")

	// Even the text that the file had before is an edit, and even after a visit to another page.
	b.fill("Text of slow.cfg", "second")
	release := b.holdAnswer("files.save", func() { b.click("Save") })
	b.goTo("Plugins")
	b.until("history.back() ?? true")
	b.fill("Text of slow.cfg", "first")
	release()
	b.sees("Saved slow.cfg", "unsaved")
	b.goTo("Plugins")
	b.until("history.back() ?? true")
	b.holds("Text of slow.cfg", "first")

	putFile(t, cfg, "theirs")
	b.click("Save", "Cancel", "Discard my edits")
	b.sees("Discard your edits to slow.cfg?")
	b.click("Cancel")
	b.holds("Text of slow.cfg", "first")
	b.click("Discard my edits", "Discard")
	b.holds("Text of slow.cfg", "theirs")

	putFile(t, filepath.Join(dir, "cfg", "wide.cfg"), "\xFF\xFEa\x00\xE9\x00")
	b.visit("/files?path=cfg/wide.cfg")
	b.holds("Text of wide.cfg", "aé")
	b.fill("Text of wide.cfg", "bé")
	b.click("Save")
	b.sees("saved as UTF-16", "Saved wide.cfg")
	if got := fileText(t, filepath.Join(dir, "cfg", "wide.cfg")); got != "\xFF\xFEb\x00\xE9\x00" {
		t.Errorf("the file holds %q", got)
	}
}

func TestPanelPagesALargeLog(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, dir, config := simulatedGame(t)
	var log strings.Builder
	for line := 1; line <= 40_000; line++ {
		fmt.Fprintf(&log, "L 01/01/2026 - 20:00:00: Zo\xEB said line %05d of many\r\n", line)
	}
	path := filepath.Join(dir, "addons/sourcemod/logs/L20260101.log")
	putFile(t, path, log.String())
	b.enter(writeConfig(t, config))
	const atBottom = "((page) => page.scrollTop > 0 && page.scrollTop + page.clientHeight >= page.scrollHeight - 2)(document.querySelector('.page'))"

	b.visit("/files?path=logs/L20260101.log")
	b.sees("line 40000", "of 2.1 MB", "not UTF-8")
	b.until(atBottom)
	b.choose("Encoding", "windows-1251")
	b.click("Reopen")
	b.sees("Zoл said line 40000")
	b.choose("Encoding", "windows-1252")
	b.click("Reopen")
	b.sees("Zoë said line 40000")
	b.inspect("log")
	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	first := await[int](b, "Number(/line (\\d+)/.exec(document.querySelector('.page').textContent)[1])")
	b.click("Older")
	b.until("document.querySelector('.page').textContent.endsWith(%s)", fmt.Sprintf("line %05d of many\n", first-1))
	b.click("Start")
	b.sees("line 00001", "The first 128.0 KB")
	b.click("Newer")
	b.lacks("line 00001")
	putFile(t, path, log.String()+"one more")
	b.click("Latest")
	b.sees("one more")
	b.until(atBottom)
}

const (
	shopSource = `#include <sourcemod>
#include <prices>
public void OnPluginStart() { LoadTranslations("shop.phrases"); PrintToServer("%T %d", "Price", LANG_SERVER, Half(100)); }
`
	pricesSource = "stock int Half(int price)\n{\n\treturn price / 4;\n}\n"
	shopTests    = `#include <testing>
#include <prices>

public void Test_Zero() { AssertEq("nothing", Half(0), 0); }

public void Test_Half()
{
	AssertEq("half", Half(100), 50);
}
`
	shopPhrases = "\"Phrases\"\n{\n\"Price\"\n{\n\"en\" \"it costs\"\n}\n}\n"
)

func TestLivePanelWorksInACheckout(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	checkout := filepath.Join(t.TempDir(), "shop")
	for name, text := range map[string]string{
		"src/shop.sp": shopSource, "include/prices.inc": pricesSource, "tests/half_test.sp": shopTests, "translations/shop.phrases.txt": shopPhrases, ".git/HEAD": "",
	} {
		putFile(t, filepath.Join(checkout, name), text)
	}
	var config object
	if err := json.Unmarshal([]byte(fileText(t, initLive(t, game))), &config); err != nil {
		t.Fatal(err)
	}
	config["http"], config["workspaces"] = object{"port": freePort(t)}, []string{checkout}
	b.enter(writeConfig(t, config))

	b.goTo("Files")
	b.choose("Folder", await[string](b, "document.querySelector('optgroup[label=Workspaces] option')?.value"))
	b.click("src", "shop.sp", "Save and apply")
	b.sees("workspace shop", "shop.smx is running the new build", "it costs 25", "Also installed: shop.phrases.txt")
	b.click("Run tests")
	b.sees("1 of 2 tests failed", "passed Test_Zero", "failed Test_Half", "half should be 50, got 25")
	b.inspect("tests")
	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.click("half_test.sp:8")
	b.sees("Line 8 of 10", "failed Test_Half")

	b.click("..", "include", "prices.inc")
	b.fill("Text of prices.inc", strings.Replace(pricesSource, "4", "2", 1))
	b.click("Run again")
	b.sees("2 tests passed")
	b.click("Close the tests", "Save and apply")
	b.sees("shop.sp uses this file", "it costs 50")

	b.visit("/files?path=shop/translations/shop.phrases.txt")
	b.fill("Text of shop.phrases.txt", strings.Replace(shopPhrases, "it costs", "only", 1))
	b.click("Save and apply")
	b.sees("only 50")

	b.visit("/files?path=shop/tests/half_test.sp")
	b.fill("Text of half_test.sp", strings.Replace(shopTests, "Half(0)", "Third(0)", 1))
	b.press(kb.Enter, kb.ModifierCtrl)
	b.sees(`undefined symbol "Third"`, "half_test.sp:4")
}

func TestLivePanelAppliesThePluginsThatIncludeAFile(t *testing.T) {
	t.Parallel()
	b, game := enterLive(t)
	scripting := filepath.Join(game.GameDir, "addons/sourcemod/scripting")
	for name, text := range map[string]string{
		"red.sp":              "#include \"red/hello.sp\"\npublic void OnPluginStart() { Hello(); }",
		"red/hello.sp":        "#include <colours>\nvoid Hello() { PrintToServer(\"red has %d\", COLOURS); }",
		"blu.sp":              "#include <colours>\npublic void OnPluginStart() { PrintToServer(\"blu has %d\", COLOURS); }",
		"include/colours.inc": "#define COLOURS 2\n",
	} {
		putFile(t, filepath.Join(scripting, name), text)
	}

	b.visit("/files?path=red/hello.sp")
	b.click("Save and apply")
	b.sees("red.smx is running the new build", "red has 2")
	b.click("Run tests")
	b.sees("hello.sp has no tests")
	if list := game.Console("sm plugins list"); strings.Contains(list, "hello") {
		t.Errorf("a part runs as a plugin:\n%s", list)
	}

	b.visit("/files?path=include/colours.inc")
	b.fill("Text of colours.inc", "#define COLOURS 3\n")
	b.click("Save and apply", "Apply")
	b.sees("Apply which plugins?", "red.sp", "Choose at least one")
	b.inspect("which-plugins")
	b.click("blu.sp", "Apply")
	b.sees("blu has 3")
	if strings.Contains(game.Output(), "red has 3") {
		t.Error("a plugin that was not chosen was applied")
	}

	// The report of an apply that fails reaches someone who has left.
	b.visit("/files?path=blu.sp")
	b.fill("Text of blu.sp", `public void OnPluginStart() { SetFailState("no database"); }`)
	release := b.holdAnswer("apply_plugin", func() { b.click("Save and apply") })
	b.goTo("Console")
	release()
	b.sees("blu.sp: The new build does not run", "no database")
	b.click("See the report")
	b.sees("The previous build is restored and running again")
}

func TestLivePanelSwitchesPluginsInASubfolderAndWithTheGameDown(t *testing.T) {
	t.Parallel()
	b, game := enterLive(t)
	const file = "fun/a_plugin_with_a_long_name.smx"
	plugins := filepath.Join(game.GameDir, "addons/sourcemod/plugins")
	game.Install("built", "public void OnPluginStart() { for (int i = 0; i < 900; i++) CreateArray(); }")
	putFile(t, filepath.Join(plugins, file), fileText(t, filepath.Join(plugins, "built.smx")))
	if err := os.Remove(filepath.Join(plugins, "built.smx")); err != nil {
		t.Fatal(err)
	}
	game.Console("sm plugins load " + file)

	b.goTo("Plugins")
	b.sees(file + " CellArray 900")
	b.click("Unload "+file, "Unload")
	b.sees(file + " not loaded")
	b.click("Count now")
	b.lacks("CellArray 900")
	b.click("Load " + file)
	b.sees(file + " running")

	game.Kill()
	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.visit("/plugins")
	b.sees("these are the files in its plugins folder", file+" turned on")
	b.click("Turn off " + file)
	b.sees("disabled/" + file + " turned off")
	b.inspect("plugins-down")
	b.click("Enable disabled/" + file)
	b.sees("Turned on "+file, file+" turned on")
	game.Restart()
	b.sees(file + " running")
}
