package procedures

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// onStart is a plugin that runs statements as it starts. They are on line 3.
func onStart(statements string) string {
	return "#include <sourcemod>\npublic void OnPluginStart() {\n" + statements + "\n}\n"
}

// compilerApp has real spcomp, and no game.
func compilerApp(t testing.TB) *testApp {
	t.Helper()
	config := testConfig(t)
	config.Compiler.SpcompBin = plugintest.Spcomp(t)
	return startApp(t, config)
}

func (a *testApp) putSource(name, text string) (path string) {
	a.t.Helper()
	path = filepath.Join(a.paths.Scripting, name)
	putFile(a.t, path, text)
	return path
}

func TestLiveCompileAndDeploy(t *testing.T) {
	t.Parallel()
	app := compilerApp(t)
	app.putSource("lib/extra.inc", "stock void Extra() {}")
	source := app.putSource("my plugin.sp", "#include <extra>\n"+onStart("Extra(); int unused;"))

	build := call[spcomp.Build](app, "compile", args{"source": "my plugin.sp", "includeDirs": []string{"lib"}})
	if !build.OK || build.SMXPath != withoutExtension(source)+".smx" || len(build.Warnings) != 1 {
		t.Fatalf("%+v", build)
	}
	if w := build.Warnings[0]; w.File != source || w.Line != 4 || w.Code != "203" {
		t.Errorf("the warning: %+v", w)
	}
	for destName, want := range map[string]string{"": "my plugin.smx", "sub/other": "sub/other.smx", "v1.2.smx": "v1.2.smx"} {
		got := call[deployedPlugin](app, "deploy", args{"smxPath": build.SMXPath, "destName": destName})
		if got.Deployed != filepath.Join(app.paths.Plugins, want) || fileText(t, got.Deployed) != fileText(t, build.SMXPath) {
			t.Errorf("destName %q: %+v", destName, got)
		}
	}
	app.expectNoScratchFiles()
}

func TestLiveFailedCompileNamesNoPlugin(t *testing.T) {
	t.Parallel()
	app := compilerApp(t)
	old := app.putSource("a.smx", "an old build")
	app.putSource("a.sp", onStart(`PrintToSever("x");`))

	build := call[spcomp.Build](app, "compile", args{"source": "a.sp"})
	if build.OK || build.SMXPath != "" || len(build.Errors) != 1 || fileText(t, old) != "an old build" {
		t.Fatalf("%+v", build)
	}
	if e := build.Errors[0]; e.Line != 3 || e.Code != "017" || slices.Index(e.Suggestions, "PrintToServer") != 0 {
		t.Errorf("the error: %+v", e)
	}
	if missing := call[spcomp.Build](app, "compile", args{"source": "nope.sp"}); missing.OK || len(missing.Errors) != 1 {
		t.Errorf("a missing source: %+v", missing)
	}
}

func TestLiveNoToolShowsAnIncludedSecret(t *testing.T) {
	t.Parallel()
	app := compilerApp(t)
	outside := filepath.Join(t.TempDir(), "outside.inc")
	for _, path := range []string{outside, app.config.File, filepath.Join(app.paths.Cfg, "server.cfg")} {
		putFile(t, path, "rcon_password hunter2\n")
	}
	for _, name := range []string{"../../../cfg/server.cfg", outside, app.config.File} {
		text := fmt.Sprintf("#include \"%s\"\n", name)
		app.putSource("a.sp", text)
		for tool, input := range map[string]args{
			"compile":      {"source": "a.sp"},
			"apply_plugin": {"source": "a.sp"},
			"run_scratch":  {"source": text, "description": "x"},
			"eval":         {"code": text},
		} {
			result, err := app.try(tool, input)
			if err != nil || strings.Contains(string(result), "hunter2") || !strings.Contains(string(result), "withheld") {
				t.Errorf("%s with %s: %s, %v", tool, name, result, err)
			}
		}
	}
}

func TestBuildPathsStayInTheRoots(t *testing.T) {
	t.Parallel()
	app, outside := offlineApp(t), t.TempDir()
	app.putSource("a.sp", onStart(""))
	app.putSource("a.smx", "a build")
	putFile(t, filepath.Join(outside, "b.sp"), onStart(""))
	for _, dir := range []string{app.paths.Scripting, app.paths.Plugins} {
		if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
			t.Skip("no symlinks here:", err)
		}
	}
	for _, away := range []string{outside, "../../../..", "link"} {
		app.refuses("compile", args{"source": away + "/b.sp"}, router.Forbidden, "outside")
		app.refuses("compile", args{"source": "a.sp", "outputPath": away + "/b.smx"}, router.Forbidden, "outside")
		app.refuses("compile", args{"source": "a.sp", "includeDirs": []string{away}}, router.Forbidden, "outside")
		app.refuses("deploy", args{"smxPath": away + "/b.smx"}, router.Forbidden, "outside")
		app.refuses("deploy", args{"smxPath": "a.smx", "destName": away + "/b.smx"}, router.Forbidden, "outside")
		app.refuses("apply_plugin", args{"source": "a.sp", "name": away + "/b"}, router.Forbidden, "outside")
	}
	app.refuses("compile", args{"source": "a.sp", "outputPath": "a.sp"}, router.BadRequest, "must end in .smx")
	app.refuses("deploy", args{"smxPath": "a.sp"}, router.BadRequest, "must end in .smx")
	app.refuses("deploy", args{"smxPath": "nope.smx"}, router.NotFound, "does not exist")
	for name, want := range map[string]string{"../scripting/b": "plugins folder", "a;quit": "semicolon", "mcp_scratch_a": "swept", strings.Repeat("sub/", 70) + "a": "255 bytes"} {
		app.refuses("deploy", args{"smxPath": "a.smx", "destName": name}, router.BadRequest, want)
	}
}

func TestToolsExplainWhatAServerLacks(t *testing.T) {
	t.Parallel()
	needCompiler := map[string]args{
		"compile":      {"source": "a.sp"},
		"apply_plugin": {"source": "a.sp"},
		"run_scratch":  {"source": onStart(""), "description": "x"},
		"eval":         {"code": "x"},
	}
	config := testConfig(t)
	config.Paths.GameRoot = ""
	noCompiler, noFolders := offlineApp(t), startApp(t, config)
	for tool, input := range needCompiler {
		noCompiler.refuses(tool, input, router.PreconditionFailed, "sourcemod.net/downloads")
		noFolders.refuses(tool, input, router.PreconditionFailed, "paths.gameRoot")
	}
	noFolders.refuses("search_api", args{"query": "x"}, router.PreconditionFailed, "paths.gameRoot")
	noFolders.refuses("get_handles", nil, router.PreconditionFailed, "paths.gameRoot")
	noCompiler.expectNoScratchFiles()
}

func TestSearchAPIFindsAThirdPartyInclude(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	file := app.putSource("include/shop.inc", "/** Gives credits. */\n#pragma deprecated Use Shop_Pay\nnative void Shop_Give(int client);")
	found := call[apiMatches](app, "search_api", args{"query": "give credits"})
	if found.Count != 1 {
		t.Fatalf("%+v", found)
	}
	if s := found.Results[0]; s.Signature != "native void Shop_Give(int client)" || s.Doc != "Gives credits." ||
		s.Deprecated != "Use Shop_Pay" || s.Include != "shop" || s.File != file || s.Line != 3 {
		t.Errorf("%+v", s)
	}
}

// A script in the compiler's place would run as our OS user, who can read the config.
func TestNoToolChangesACompiler(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	other := testServerConfig(t)
	other.Compiler.SpcompBin = filepath.Join(config.Paths.GameRoot, "cfg", "compiler.smx")
	config.Servers = map[string]ServerConfig{"other": other}
	app := startApp(t, config)
	for _, compiler := range []string{app.paths.Spcomp, other.Compiler.SpcompBin} {
		putFile(t, compiler, "the compiler")
		for tool, input := range map[string]args{
			"write_file":  {"content": "#!/bin/sh"},
			"edit_file":   {"old": "the compiler", "new": "#!/bin/sh"},
			"delete_file": {},
		} {
			input["server"], input["path"] = "default", compiler
			app.refuses(tool, input, router.Forbidden, "a program")
		}
		app.fileIs(compiler, "the compiler")
	}
	// Windows tries further extensions for a program that is missing.
	app.refuses("write_file", args{"server": "default", "path": app.paths.Spcomp + ".BAT", "content": ""}, router.Forbidden, "a program")
}

func TestLiveOwnNamesAreSuggested(t *testing.T) {
	t.Parallel()
	app := compilerApp(t)
	app.putSource("shop/credits.sp", "void GiveCredits() {}")
	app.putSource("shop.sp", `#include "shop/credits.sp"`+"\n"+onStart("int amount; GiveCredit(); amout++; amoun++;"))
	var got []string
	for _, e := range call[spcomp.Build](app, "compile", args{"source": "shop"}).Errors {
		got = append(got, e.Suggestions[:min(1, len(e.Suggestions))]...)
	}
	if want := []string{"GiveCredits", "amount", "amount"}; !slices.Equal(got, want) {
		t.Errorf("the suggestions are %q, want %q", got, want)
	}
}
