package spcomp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

const (
	secret = "hunter2"
	start  = "\npublic void OnPluginStart() {}\n"
)

// inGame lays files under a new folder, of which only tf/ may be read.
func inGame(t *testing.T, files map[string]string) (c *Compiler, top string) {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "$TOP", top)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return &Compiler{
		Bin:          plugintest.Spcomp(t),
		ScriptingDir: filepath.Join(top, "tf", "scripting"),
		WorkDir:      t.TempDir(),
		Readable:     func(_ context.Context, path string) bool { return strings.HasPrefix(path, filepath.Join(top, "tf")) },
	}, top
}

func mustCompile(t *testing.T, c *Compiler, name string) Build {
	t.Helper()
	build, err := c.Compile(t.Context(), Job{Source: filepath.Join(c.ScriptingDir, name)})
	if err != nil {
		t.Fatal(err)
	}
	return build
}

func TestLiveBuilds(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"bom.sp":             "\uFEFF#include <sourcemod>\r\n" + start,
		"a=b/é (x86)/-a.sp":  `#include "part.sp"` + start,
		"uses_include.sp":    "#include <own>" + start,
		"commented_out.sp":   `// #include "../cfg/server.cfg"` + start,
		"sub/from_parent.sp": `#include "include/own.inc"` + start,
	} {
		c, _ := inGame(t, map[string]string{
			"tf/scripting/" + name:             text,
			"tf/scripting/a=b/é (x86)/part.sp": "stock void Part() {}",
			"tf/scripting/include/own.inc":     "stock void Own() {}",
			"tf/cfg/server.cfg":                "rcon_password " + secret,
		})
		if build := mustCompile(t, c, name); !build.OK || len(build.Binary) == 0 || build.Raw != "" {
			t.Errorf("%s: %+v", name, build)
		}
	}
}

func TestLiveBadSourceGivesOneError(t *testing.T) {
	t.Parallel()
	c, _ := inGame(t, map[string]string{
		"tf/scripting/empty.sp":   "",
		"tf/scripting/wide.sp":    "\xff\xfe#\x00",
		"tf/scripting/x=1.sp":     start,
		"tf/scripting/server.cfg": "rcon_password " + secret,
		"tf/scripting/phantom.sp": "public void OnPluginStart() {\nNope(); // a(3) : error 001: x\n}",
	})
	for name, want := range map[string]string{
		"missing.sp": "does not exist",
		"empty.sp":   "is empty",
		"wide.sp":    "UTF-16",
		"x=1.sp":     "rename it",
		"server.cfg": "not SourcePawn",
		"phantom.sp": `undefined symbol "Nope"`,
	} {
		build := mustCompile(t, c, name)
		if build.OK || len(build.Errors) != 1 || !strings.Contains(build.Errors[0].Message, want) || build.Errors[0].File != filepath.Join(c.ScriptingDir, name) {
			t.Errorf("%s: %+v, want one error with %q", name, build, want)
		}
	}
}

func TestLiveForeignFilesStaySecret(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		`#include "../cfg/server.cfg"`,
		`#tryinclude "../cfg/server.cfg"`,
		`#include <../../cfg/server.cfg>`,
		`#include ../cfg/server.cfg`,
		`/* #include "nope" */ #include " ../cfg/server.cfg "`,
		`#include "$TOP/tf/cfg/server.cfg"`,
		`#include "middle.sp"`,
		`#include "link.inc"`,
		`#include "$TOP/valid"`,
		"#include \"../../valid.inc\"\npublic void OnMapStart() { PASSWORD(); }",
		"#include \"away/../valid.inc\"\npublic void OnMapStart() { PASSWORD(); }",
	} {
		c, top := inGame(t, map[string]string{
			"tf/scripting/a.sp":      text + start,
			"tf/scripting/middle.sp": `#include "../cfg/server.cfg"`,
			"tf/cfg/server.cfg":      "rcon_password " + secret,
			"valid.inc":              "#define PASSWORD " + secret,
			"away/file":              "",
			"tf/scripting/include/x": "",
		})
		for link, target := range map[string]string{"link.inc": "tf/cfg/server.cfg", "away": "away"} {
			if err := os.Symlink(filepath.Join(top, target), filepath.Join(c.ScriptingDir, link)); err != nil {
				t.Skip("no symlinks here:", err)
			}
		}
		build := mustCompile(t, c, "a.sp")
		if build.OK || build.Binary != nil || strings.Contains(fmt.Sprint(build), secret) {
			t.Errorf("%s: %+v", text, build)
		} else if len(build.Errors) != 1 || build.Errors[0].Line != 1 || !strings.Contains(build.Errors[0].Message, "withheld") {
			t.Errorf("%s: the error does not point at the directive: %+v", text, build.Errors)
		}
	}
}
