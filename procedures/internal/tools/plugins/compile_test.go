package plugins_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestLiveCompileAndDeploy(t *testing.T) {
	t.Parallel()
	app := apptest.WithCompiler(t)
	app.PutSource("lib/extra.inc", "stock void Extra() {}")
	source := app.PutSource("my plugin.sp", "#include <extra>\n"+apptest.OnStart("Extra(); int unused;"))

	build := apptest.Call[spcomp.Build](app, "compile", args{"source": "my plugin.sp", "includeDirs": []string{"lib"}})
	if !build.OK || build.SMXPath != strings.TrimSuffix(source, ".sp")+".smx" || len(build.Warnings) != 1 {
		t.Fatalf("%+v", build)
	}
	if w := build.Warnings[0]; w.File != source || w.Line != 4 || w.Code != "203" {
		t.Errorf("the warning: %+v", w)
	}
	for destName, want := range map[string]string{"": "my plugin.smx", "sub/other": "sub/other.smx", "v1.2.smx": "v1.2.smx"} {
		got := apptest.Call[plugins.Deployed](app, "deploy", args{"smxPath": build.SMXPath, "destName": destName})
		if got.Deployed != filepath.Join(app.Paths.Plugins, want) || apptest.FileText(t, got.Deployed) != apptest.FileText(t, build.SMXPath) {
			t.Errorf("destName %q: %+v", destName, got)
		}
	}
	app.ExpectNoScratchFiles()
}

func TestLiveFailedCompileNamesNoPlugin(t *testing.T) {
	t.Parallel()
	app := apptest.WithCompiler(t)
	old := app.PutSource("a.smx", "an old build")
	app.PutSource("a.sp", apptest.OnStart(`PrintToSever("x");`))

	build := apptest.Call[spcomp.Build](app, "compile", args{"source": "a.sp"})
	if build.OK || build.SMXPath != "" || len(build.Errors) != 1 || apptest.FileText(t, old) != "an old build" {
		t.Fatalf("%+v", build)
	}
	if e := build.Errors[0]; e.Line != 3 || e.Code != "017" || slices.Index(e.Suggestions, "PrintToServer") != 0 {
		t.Errorf("the error: %+v", e)
	}
	if missing := apptest.Call[spcomp.Build](app, "compile", args{"source": "nope.sp"}); missing.OK || len(missing.Errors) != 1 {
		t.Errorf("a missing source: %+v", missing)
	}
}

func TestLiveNoToolShowsAnIncludedSecret(t *testing.T) {
	t.Parallel()
	app := apptest.WithCompiler(t)
	outside := filepath.Join(t.TempDir(), "outside.inc")
	for _, path := range []string{outside, app.Config.File, filepath.Join(app.Paths.Cfg, "server.cfg")} {
		apptest.PutFile(t, path, "rcon_password hunter2\n")
	}
	for _, name := range []string{"../../../cfg/server.cfg", outside, app.Config.File} {
		text := fmt.Sprintf("#include \"%s\"\n", name)
		app.PutSource("a.sp", text)
		for tool, input := range map[string]args{
			"compile":      {"source": "a.sp"},
			"apply_plugin": {"source": "a.sp"},
			"run_scratch":  {"source": text, "description": "x"},
			"eval":         {"code": text},
		} {
			result, err := app.Try(tool, input)
			if err != nil || strings.Contains(string(result), "hunter2") || !strings.Contains(string(result), "withheld") {
				t.Errorf("%s with %s: %s, %v", tool, name, result, err)
			}
		}
	}
}

func TestBuildPathsStayInTheRoots(t *testing.T) {
	t.Parallel()
	app, outside := apptest.Offline(t), t.TempDir()
	app.PutSource("a.sp", apptest.OnStart(""))
	app.PutSource("a.smx", "a build")
	apptest.PutFile(t, filepath.Join(outside, "b.sp"), apptest.OnStart(""))
	for _, dir := range []string{app.Paths.Scripting, app.Paths.Plugins} {
		gamefstest.Link(t, outside, filepath.Join(dir, "link"))
	}
	for _, away := range []string{outside, "../../../..", "link"} {
		app.Refuses("compile", args{"source": away + "/b.sp"}, router.Forbidden, "outside")
		app.Refuses("compile", args{"source": "a.sp", "outputPath": away + "/b.smx"}, router.Forbidden, "outside")
		app.Refuses("compile", args{"source": "a.sp", "includeDirs": []string{away}}, router.Forbidden, "outside")
		app.Refuses("deploy", args{"smxPath": away + "/b.smx"}, router.Forbidden, "outside")
		app.Refuses("deploy", args{"smxPath": "a.smx", "destName": away + "/b.smx"}, router.Forbidden, "outside")
		app.Refuses("apply_plugin", args{"source": "a.sp", "name": away + "/b"}, router.Forbidden, "outside")
	}
	app.Refuses("compile", args{"source": "a.sp", "outputPath": "a.sp"}, router.BadRequest, "must end in .smx")
	app.Refuses("deploy", args{"smxPath": "a.sp"}, router.BadRequest, "must end in .smx")
	app.Refuses("deploy", args{"smxPath": "nope.smx"}, router.NotFound, "does not exist")
	for name, want := range map[string]string{"../scripting/b": "plugins folder", "a;quit": "semicolon", "mcp_scratch_a": "swept", strings.Repeat("sub/", 70) + "a": "255 bytes"} {
		app.Refuses("deploy", args{"smxPath": "a.smx", "destName": name}, router.BadRequest, want)
	}
}

func TestToolsExplainWhatAServerLacks(t *testing.T) {
	t.Parallel()
	needCompiler := map[string]args{
		"compile":      {"source": "a.sp"},
		"apply_plugin": {"source": "a.sp"},
		"run_scratch":  {"source": apptest.OnStart(""), "description": "x"},
		"eval":         {"code": "x"},
	}
	config := apptest.Config(t)
	config.Paths.GameRoot = ""
	noCompiler, noFolders := apptest.Offline(t), apptest.Start(t, config)
	for tool, input := range needCompiler {
		noCompiler.Refuses(tool, input, router.PreconditionFailed, "sourcemod.net/downloads")
		noFolders.Refuses(tool, input, router.PreconditionFailed, "paths.gameRoot")
	}
	noFolders.Refuses("search_api", args{"query": "x"}, router.PreconditionFailed, "paths.gameRoot")
	noFolders.Refuses("get_handles", nil, router.PreconditionFailed, "paths.gameRoot")
	noCompiler.ExpectNoScratchFiles()
}

func TestSearchAPIFindsAThirdPartyInclude(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	file := app.PutSource("include/shop.inc", "/** Gives credits. */\n#pragma deprecated Use Shop_Pay\nnative void Shop_Give(int client);")
	found := apptest.Call[plugins.APIMatches](app, "search_api", args{"query": "give credits"})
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
	config := apptest.Config(t)
	other := apptest.ServerConfig(t)
	other.Compiler.SpcompBin = filepath.Join(config.Paths.GameRoot, "cfg", "compiler.smx")
	config.Servers = map[string]procedures.ServerConfig{"other": other}
	app := apptest.Start(t, config)
	for _, compiler := range []string{app.Paths.Spcomp, other.Compiler.SpcompBin} {
		apptest.PutFile(t, compiler, "the compiler")
		for tool, input := range map[string]args{
			"write_file":  {"content": "#!/bin/sh"},
			"edit_file":   {"old": "the compiler", "new": "#!/bin/sh"},
			"delete_file": {},
		} {
			input["server"], input["path"] = "default", compiler
			app.Refuses(tool, input, router.Forbidden, "a program")
		}
		app.FileIs(compiler, "the compiler")
	}
	// Windows tries further extensions for a program that is missing.
	app.Refuses("write_file", args{"server": "default", "path": app.Paths.Spcomp + ".BAT", "content": ""}, router.Forbidden, "a program")
}

func TestLiveOwnNamesAreSuggested(t *testing.T) {
	t.Parallel()
	app := apptest.WithCompiler(t)
	app.PutSource("shop/credits.sp", "void GiveCredits() {}")
	app.PutSource("shop.sp", `#include "shop/credits.sp"`+"\n"+apptest.OnStart("int amount; GiveCredit(); amout++; amoun++;"))
	var got []string
	for _, e := range apptest.Call[spcomp.Build](app, "compile", args{"source": "shop"}).Errors {
		got = append(got, e.Suggestions[:min(1, len(e.Suggestions))]...)
	}
	if want := []string{"GiveCredits", "amount", "amount"}; !slices.Equal(got, want) {
		t.Errorf("the suggestions are %q, want %q", got, want)
	}
}
