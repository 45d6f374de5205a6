package workspace

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// fixture is a workspace whose roots are folders of their own names, with a history.
type fixture struct {
	*Workspace
	t   *testing.T
	dir string
	db  *store.DB
}

func newFixture(t *testing.T) *fixture { return fixtureIn(t, t.TempDir(), nil) }

// fixtureIn is a process that has just started. The game's files are on fsys, if that is set.
func fixtureIn(t *testing.T, dir string, fsys gamefs.FS) *fixture {
	t.Helper()
	f := &fixture{t: t, dir: dir}
	for _, name := range []string{"scripting", "cfg", "plugins", "logs", "shop"} {
		f.must(os.MkdirAll(f.at(name), 0o755))
	}
	var err error
	f.db, err = store.Open(t.Context(), f.at("dataDir"))
	f.must(err)
	t.Cleanup(func() { _ = f.db.Close() })
	f.Workspace = New(Options{
		Layout: Layout{
			FS: fsys, SourceMod: dir, Scripting: f.at("scripting"), Cfg: f.at("cfg"), Plugins: f.at("plugins"),
			Scratch: f.at("new/scratch"), Checkouts: []string{f.at("shop")},
		},
		Private:     []string{f.at("cfg/config.json"), f.at("cfg/data"), ""},
		SecretNames: []string{"link.tokens"},
		History:     history.New(f.db, "default", slog.New(slog.DiscardHandler)),
		StateDir:    f.at("dataDir/changes"),
	})
	f.TakeOver()
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) at(name string) string { return filepath.Join(f.dir, name) }

func (f *fixture) put(name, text string) {
	f.t.Helper()
	f.must(os.MkdirAll(filepath.Dir(f.at(name)), 0o755))
	f.must(os.WriteFile(f.at(name), []byte(text), 0o644))
}

func (f *fixture) link(name, target string) {
	f.t.Helper()
	gamefstest.Link(f.t, target, f.at(name))
}

func (f *fixture) path(name string) Path {
	f.t.Helper()
	p, err := f.Resolve(f.t.Context(), Scripting, f.at(name))
	f.must(err)
	return p
}

func (f *fixture) holds(name, want string) {
	f.t.Helper()
	if got, err := os.ReadFile(f.at(name)); err != nil || string(got) != want {
		f.t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func wantError(t *testing.T, err error, code router.Code, text string) {
	t.Helper()
	if coded := router.AsError(err); coded == nil || coded.Code != code || !strings.Contains(coded.Message, text) {
		t.Errorf("the error is %#v, want %s with %q", coded, code, text)
	}
}

func TestResolveFindsTheRoot(t *testing.T) {
	f := newFixture(t)
	f.put("cfg/server.cfg", "")
	f.link("scripting/near", "../cfg/server.cfg")
	f.link("scripting/far", f.at("logs"))
	for name, want := range map[string]string{
		"":                     "scripting",
		"a b/é.sp":             "scripting/a b/é.sp",
		`include\x.inc`:        "scripting/include/x.inc",
		"..a/../..b":           "scripting/..b",
		"../cfg/new/x.cfg":     "cfg/new/x.cfg",
		f.at("plugins/x.smx"):  "plugins/x.smx",
		"near":                 "cfg/server.cfg",
		"far/errors.log":       "logs/errors.log",
		"../cfg/config.json.1": "cfg/config.json.1",
	} {
		root, _, _ := strings.Cut(want, "/")
		if p, err := f.Resolve(f.t.Context(), Scripting, name); err != nil || p.Abs != f.at(want) || p.Root != Root(root) {
			t.Errorf("Resolve(%q) = %s in %s, %v; want %s", name, p.Abs, p.Root, err, want)
		}
	}
}

func TestResolveRefuses(t *testing.T) {
	f := newFixture(t)
	f.put("outside/file", "")
	f.put("cfg/config.json", "")
	f.link("scripting/out", "../outside")
	f.link("scripting/file", f.at("outside/file"))
	f.link("scripting/broken", f.at("outside/new"))
	f.link("scripting/loop", "loop")
	f.put("shop/.env", "")
	f.link("shop/env.inc", ".env")
	f.link("scripting/config", "../cfg/config.json")
	f.must(os.Link(f.at("cfg/config.json"), f.at("scripting/hard")))
	for name, want := range map[string]string{
		"..":                     "outside the allowed roots",
		"a/../../outside/file":   "outside the allowed roots",
		`..\outside\file`:        "outside the allowed roots",
		"../scripting-old/x":     "outside the allowed roots",
		f.at("outside/file"):     "outside the allowed roots",
		"out/new/deep":           "outside the allowed roots",
		"file":                   "outside the allowed roots",
		"broken":                 "leads nowhere",
		"broken/x":               "leads nowhere",
		"loop":                   "leads nowhere",
		"../cfg/config.json":     "private",
		"../cfg/data/not-yet.db": "private",
		"config":                 "private",
		"hard":                   "private",
		"../data/LINK.tokens":    "private",
		"../shop/.env":           "hidden",
		"../shop/a/.git/config":  "hidden",
		"../shop/env.inc":        "hidden",
		"../shop-old/x":          "add it to workspaces in the config",
	} {
		t.Run(name, func(t *testing.T) {
			_, err := f.Resolve(f.t.Context(), Scripting, name)
			wantError(t, err, router.Forbidden, want)
		})
	}
	_, err := f.Resolve(f.t.Context(), Scripting, "a\x00b")
	wantError(t, err, router.BadRequest, "NUL")
	_, err = f.Resolve(t.Context(), Maps, "x")
	wantError(t, err, router.PreconditionFailed, "no local maps folder")

	if !f.Contains(t.Context(), f.at("cfg/x")) || f.Contains(t.Context(), f.at("scripting/file")) || f.Contains(t.Context(), f.at("cfg/config.json")) || f.Contains(t.Context(), "x.sp") {
		t.Error("Contains disagrees with Resolve")
	}
}

func TestARootMayBeALink(t *testing.T) {
	f := newFixture(t)
	f.put("elsewhere/a.sp", "old")
	f.must(os.Remove(f.at("scripting")))
	f.link("scripting", f.at("elsewhere"))
	for _, name := range []string{"scripting/a.sp", "elsewhere/a.sp"} {
		if got := f.path(name).Abs; got != f.at("scripting/a.sp") {
			t.Errorf("%s resolves to %s", name, got)
		}
	}
	f.must(f.path("scripting/a.sp").Write(t.Context(), []byte("new")))
	f.holds("elsewhere/a.sp", "new")
}

func TestALinkMadeAfterResolvingCannotLeadOut(t *testing.T) {
	f := newFixture(t)
	f.put("outside/x", "theirs")
	p := f.path("scripting/sub/x")
	f.link("scripting/sub", "../outside")
	if _, err := p.Read(t.Context()); err == nil {
		t.Error("read through the link")
	}
	if err := p.Write(t.Context(), nil); err == nil {
		t.Error("wrote through the link")
	}
	f.holds("outside/x", "theirs")
}

func TestFilesYieldsWhatCanBeReachedOnce(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"cfg/a.cfg", "cfg/sub/b.cfg", "cfg/config.json", "cfg/data/db", "cfg/.git/HEAD", "cfg/" + gamefs.TempName(), "outside/c"} {
		f.put(name, "")
	}
	f.link("cfg/out", "../outside")
	f.link("cfg/sub/up", "..")
	var got []string
	for file, err := range Files(t.Context(), f.path("cfg"), f.path("cfg/sub"), f.path("cfg/missing")) {
		if err != nil {
			got = append(got, strings.Fields(strings.TrimPrefix(err.Error(), f.dir))[0]+"?")
		} else {
			got = append(got, file.Path.Rel())
		}
	}
	if diff := cmp.Diff([]string{"/cfg/out?", "a.cfg", "sub/b.cfg", "/cfg/missing?"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadExplains(t *testing.T) {
	f := newFixture(t)
	f.put("cfg/a", "12345")
	_, err := f.path("cfg/b").Read(t.Context())
	wantError(t, err, router.NotFound, f.at("cfg/b"))
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v is not fs.ErrNotExist", err)
	}
	_, err = f.path("cfg").Read(t.Context())
	wantError(t, err, router.BadRequest, "is a folder")
	_, err = f.path("cfg/a").List(t.Context())
	wantError(t, err, router.BadRequest, "is a file")
	_, err = f.path("cfg/a").ReadAtMost(t.Context(), 4)
	wantError(t, err, router.PayloadTooLarge, "4 bytes")
	_, err = f.path("cfg/a").ReadAtMost(t.Context(), 5)
	f.must(err)
}
