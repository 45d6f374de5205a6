package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func TestPanelEditsAConfig(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, dir, sections := simulatedGame(t)
	cfg := filepath.Join(dir, "cfg", "fun.cfg")
	putFile(t, cfg, "\ufeffsv_gravity 800\r\n")
	config := writeConfig(t, sections)
	b.enter(config)
	agent, _ := connectStdio(t, config)
	wantFile := func(want string) {
		t.Helper()
		eventually(t, "the file is "+want, func() bool { return fileText(t, cfg) == want })
	}

	b.click("Files")
	b.choose("Folder", await[string](b, "[...probe.find('Folder').options].find((option) => option.text === 'cfg').value"))
	b.click("fun.cfg")
	b.focused("Text of fun.cfg")
	b.fill("Text of fun.cfg", "sv_gravity 300\n")
	b.press(kb.Enter, kb.ModifierCtrl)
	b.sees("The game has run this file")
	wantFile("\ufeffsv_gravity 300\r\n")
	if got := game.Console("sv_gravity"); !strings.Contains(got, `= "300"`) {
		t.Errorf("the game says %s", got)
	}

	callTool(t, agent, "cfg_set_cvar", object{"path": "fun.cfg", "cvar": "sv_gravity", "value": "400"})
	b.holds("Text of fun.cfg", "sv_gravity 400\n")

	b.fill("Text of fun.cfg", "sv_gravity 1")
	b.click("Plugins", "Files")
	b.until("history.go(-2) ?? true")
	b.holds("Text of fun.cfg", "sv_gravity 1")
	callTool(t, agent, "cfg_set_cvar", object{"path": "fun.cfg", "cvar": "sv_gravity", "value": "500"})
	b.sees("Someone else has changed this file", "unsaved")
	b.press("s", kb.ModifierCtrl)
	b.sees("Not saved", "-sv_gravity 500", "+sv_gravity 1")
	b.inspect("conflict")
	wantFile("\ufeffsv_gravity 500\r\n")
	b.click("Overwrite theirs")
	wantFile("\ufeffsv_gravity 1")
	b.lacks("unsaved")

	// A save that is still on its way is no conflict for the next.
	b.fill("Text of fun.cfg", "sv_gravity 2")
	release := b.holdAnswer("files.save", func() { b.press("s", kb.ModifierCtrl) })
	b.press("0")
	b.press(kb.Enter, kb.ModifierCtrl)
	release()
	b.sees("The game has run this file")
	wantFile("\ufeffsv_gravity 20")

	b.fill("Text of fun.cfg", "sv_gravity 30")
	b.click("Plugins")
	callTool(t, agent, "delete_file", object{"path": cfg})
	b.until("history.back() ?? true")
	b.click("Save")
	b.sees("Not saved: the file was deleted")
	b.click("Overwrite theirs")
	b.sees("Saved fun.cfg")
	wantFile("sv_gravity 30")

	b.click("New…")
	b.fill("Name", "fun.cfg")
	b.click("Create")
	b.sees("exists already")
	b.fill("Name", "more.cfg")
	b.click("Create")
	b.focused("Text of more.cfg")
	b.press(kb.Tab + "a" + kb.Enter + "b")
	b.holds("Text of more.cfg", "\ta\n\tb")
	b.press(kb.Escape)
	b.press(kb.Tab, kb.ModifierShift)
	b.focused("Save and apply")
	b.click("Delete…", "Delete")
	b.lacks("more.cfg")
}

func TestPanelKeepsTheAccentsOfAFileThatIsNotUTF8(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, dir, config := simulatedGame(t)
	const original = "hostname \"Caf\xE9\"\r\n"
	cfg := filepath.Join(dir, "cfg", "old.cfg")
	putFile(t, cfg, original)
	b.enter(writeConfig(t, config))

	b.visit("/files?path=cfg/old.cfg")
	b.sees("Line 1 holds bytes that are not UTF-8")
	b.inspect("encoding")
	b.fill("Text of old.cfg", "hostname \"Le Caf\uFFFD\"\n")
	b.click("Save")
	b.sees("would destroy them")
	if got := fileText(t, cfg); got != original {
		t.Fatalf("a refused save left %q", got)
	}

	b.choose("Encoding", "windows-1252")
	b.click("Reopen", "Discard and reopen")
	b.holds("Text of old.cfg", "hostname \"Café\"\n")
	b.fill("Text of old.cfg", "hostname \"Café crème\"\n")
	b.click("Plugins")
	b.until("history.back() ?? true")
	b.sees("read and saved as windows-1252", "unsaved")
	b.click("Save")
	b.sees("Saved old.cfg")
	if got := fileText(t, cfg); got != "hostname \"Caf\xE9 cr\xE8me\"\r\n" {
		t.Errorf("the file holds %q", got)
	}
}

func TestPanelOpensALongFileAtALine(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, dir, config := simulatedGame(t)
	var source strings.Builder
	for line := 2; line <= 5000; line++ {
		fmt.Fprintf(&source, "this is line %d\n", line)
	}
	putFile(t, filepath.Join(dir, "addons/sourcemod/scripting/long.sp"), "/*\n"+source.String())
	b.enter(writeConfig(t, config))

	b.visit("/files?path=long.sp&line=4000")
	b.sees("Line 4000 of 5001")
	// The text beside the number is that line's, and is still part of the comment.
	b.until(`(() => {
		const { y, height } = document.querySelector(".numbers .marked").getBoundingClientRect();
		const text = document.querySelector(".colours .comment").firstChild, line = new Range();
		line.setStart(text, text.data.indexOf("line 4000"));
		line.setEnd(text, line.startOffset + 1);
		const box = line.getBoundingClientRect();
		return box.top >= y && box.bottom <= y + height && y > 0 && y < innerHeight;
	})()`)
}

// enterLive opens the panel on real SourceMod.
func enterLive(t *testing.T) (*tab, *plugintest.Live) {
	t.Helper()
	b := openTab(t)
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	var config object
	if err := json.Unmarshal([]byte(fileText(t, initLive(t, game))), &config); err != nil {
		t.Fatal(err)
	}
	config["http"] = object{"port": freePort(t)}
	b.enter(writeConfig(t, config))
	return b, game
}

const greeterSource = `#include <sourcemod>

// Says hello, so that the test can tell which build runs.
public void OnPluginStart()
{
	PrintToServer("hello from build %d", 1);
}
`

func TestLivePanelFiles(t *testing.T) {
	t.Parallel()
	b, game := enterLive(t)
	source := filepath.Join(game.GameDir, "addons/sourcemod/scripting/greeter.sp")
	putFile(t, source, greeterSource)

	b.click("Files", "greeter.sp")
	b.fill("Text of greeter.sp", strings.Replace(greeterSource, "PrintToServer", "PrintToSever", 1))
	b.press(kb.Enter, kb.ModifierCtrl)
	b.sees("It does not compile", `undefined symbol "PrintToSever"`, "Did you mean PrintToServer")
	b.click("greeter.sp:6")
	b.sees("Line 6 of 8")
	b.until("document.activeElement.value.slice(document.activeElement.selectionStart).startsWith('\\tPrintToSever')")
	b.inspect("files")

	b.fill("Text of greeter.sp", strings.Replace(greeterSource, "1)", "2)", 1))
	b.press(kb.Enter, kb.ModifierCtrl)
	b.sees("greeter.smx is running the new build", "hello from build 2")

	theirs := strings.Replace(greeterSource, "1)", "3)", 1)
	b.fill("Text of greeter.sp", greeterSource)
	putFile(t, source, theirs)
	b.press(kb.Enter, kb.ModifierCtrl)
	b.sees("Not saved", `- PrintToServer("hello from build %d", 3);`, `+ PrintToServer("hello from build %d", 1);`)
	b.click("Cancel", "Discard my edits", "Discard")
	b.holds("Text of greeter.sp", theirs)
	if got := fileText(t, source); got != theirs || strings.Contains(game.Output(), "hello from build 1") {
		t.Errorf("the refused save went through; the file is:\n%s", got)
	}
}

func TestLivePanelSaysWhatABuildStopped(t *testing.T) {
	t.Parallel()
	b, game := enterLive(t)
	const provider = `#include <sourcemod>
public APLRes AskPluginLoad2(Handle self, bool late, char[] error, int size) { CreateNative("Answer", Give); return APLRes_Success; }
any Give(Handle caller, int count) { return 42; }`
	putFile(t, filepath.Join(game.GameDir, "addons/sourcemod/scripting/provider.sp"), provider)
	game.Install("provider", provider)
	game.Install("user", `#include <sourcemod>
native int Answer();
public void OnPluginStart() { Answer(); }`)
	game.Console("sm plugins load provider")
	game.Console("sm plugins load user")

	b.click("Files", "provider.sp")
	b.fill("Text of provider.sp", greeterSource)
	b.press(kb.Enter, kb.ModifierCtrl)
	b.sees("provider.smx is running the new build", "This stopped user.smx")
	b.inspect("stopped")
}

func TestLivePanelScratch(t *testing.T) {
	t.Parallel()
	b, game := enterLive(t)
	game.Join(1, 2, hostileName)

	b.goTo("Scratch")
	b.click("Run")
	b.sees("It ran to its end", "has 1 players")
	b.fill("Code", "int six = 6;\nPrintToServer(\"%d %N\", six * 7, 1);\nThrowError(\"on purpose\");\n")
	b.press(kb.Enter, kb.ModifierCtrl)
	b.sees("42 "+hostileName, "on purpose")
	b.until("!document.querySelector('img')")
	b.click(await[string](b, "document.querySelector('.exception button').innerText"))
	b.sees("Line 3 of 4")

	b.choose("Mode", "script")
	b.fill("Description", "first")
	b.click("Run")
	b.sees("first running", "1 players")
	b.inspect("scratch")
	b.fill("Description", "edited")
	b.click("Run")
	b.sees("edited running", "Its earlier copy was stopped first")
	if list := game.Console("sm plugins list"); strings.Count(list, "mcp_scratch_") != 1 {
		t.Errorf("want one copy of the script:\n%s", list)
	}
	b.click("Kill edited")
	b.sees("No scripts are loaded")

	for _, description := range []string{"first of three", "second of three", "third of three"} {
		b.fill("Description", description)
		b.click("Run")
		b.sees(description + " running")
		b.click("Keep it beside the next")
	}
	kills := await[int](b, "probe.count('kill_scratch')")
	b.doubleClick("Kill second of three", func() { b.lacks("second of three running") })
	b.until("probe.count('kill_scratch') === %s", kills+1)
	b.sees("first of three running", "third of three running")
	b.click("Kill all…", "Kill all")
	b.sees("No scripts are loaded")

	b.fill("Description", "second")
	b.click("Run", "Promote second")
	b.fill("Name", "counter")
	b.click("Promote")
	b.until("probe.find('Text of counter.sp')?.value.includes('MCP_Print')")
	if list := game.Console("sm plugins list"); strings.Contains(list, "mcp_scratch_") {
		t.Errorf("a script is still loaded:\n%s", list)
	}
}

func TestLivePanelPlugins(t *testing.T) {
	t.Parallel()
	b, game := enterLive(t)
	game.Install("leaky", `#include <sourcemod>
public void OnPluginStart() { RegServerCmd("leak", Leak); }
Action Leak(int args) { for (int i = 0; i < 25; i++) CreateArray(); return Plugin_Handled; }`)
	game.Install("broken", `#include <sourcemod>
public void OnPluginStart() { SetFailState("the database is missing"); }`)

	b.click("Plugins", "Load by name…")
	b.fill("File", "leaky")
	b.click("Load")
	b.sees("leaky.smx running")
	b.click("Load broken.smx")
	b.sees("broken.smx does not run", "the database is missing")
	b.click("Done", "Reset")
	b.until("probe.find('Reset')")
	game.Console("leak")
	b.click("Count now")
	b.sees("leaky.smx CellArray 25 +25")
	b.inspect("plugins")

	b.click("Reload leaky.smx")
	b.sees("Reloaded leaky.smx")
	b.click("Unload leaky.smx", "Keep it off, by moving it to plugins/disabled", "Unload")
	b.sees("disabled/leaky.smx turned off")
	b.lacks("leaky.smx running") // a refresh that spans the unload shows both rows until the next one
	b.doubleClick("Enable disabled/leaky.smx", func() { b.sees("leaky.smx running") })
	b.until("!document.querySelector('dialog[open]') && probe.count('reload_plugin') === 1 && probe.count('load_plugin') === 3")
	if _, err := os.Stat(filepath.Join(game.GameDir, "addons/sourcemod/plugins/leaky.smx")); err != nil {
		t.Error(err)
	}

	// SourceMod lists a plugin that failed only when it tried to load it by itself.
	game.Console("changelevel cp_badlands")
	b.visit("/plugins")
	b.until("/broken.smx\\s+\\S.*\\s+(failed|error)\\b/.test(document.querySelector('tbody tr').innerText)")
	b.inspect("plugin-failed")
	b.click("Its errors")
	b.sees("Latest first", "the database is missing")
}
