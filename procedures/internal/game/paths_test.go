package game

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
)

func TestFindPaths(t *testing.T) {
	install := filepath.ToSlash(t.TempDir())
	game := install + "/tf"
	sourcemod := game + "/addons/sourcemod"
	whole := Paths{
		GameRoot:  game,
		SourceMod: sourcemod,
		Scripting: sourcemod + "/scripting",
		Plugins:   sourcemod + "/plugins",
		Cfg:       game + "/cfg",
		Spcomp:    filepath.Join(sourcemod, "scripting", "spcomp"),
	}
	if runtime.GOOS == "windows" {
		whole.Spcomp += ".exe"
	}
	if err := errors.Join(os.MkdirAll(whole.Scripting, 0o755), os.WriteFile(whole.Spcomp, nil, 0o644)); err != nil {
		t.Fatal(err)
	}

	for name, test := range map[string]struct {
		set  func(*Paths)
		want Paths
	}{
		"the game folder":      {func(c *Paths) { c.GameRoot = game }, whole},
		"the folder above it":  {func(c *Paths) { c.GameRoot = filepath.FromSlash(install) }, whole},
		"the plugins folder":   {func(c *Paths) { c.Plugins = whole.Plugins }, whole},
		"the scripting folder": {func(c *Paths) { c.Scripting = whole.Scripting }, whole},
		"a folder elsewhere":   {func(c *Paths) { c.Plugins = install }, Paths{Plugins: install}},
		"none":                 {func(*Paths) {}, Paths{}},
	} {
		var config Paths
		test.set(&config)
		if diff := cmp.Diff(test.want, FindPaths(t.Context(), local.Disk{}, config)); diff != "" {
			t.Errorf("given %s:\n%s", name, diff)
		}
	}
}

func TestSourceModIsWhereItsFoldersAre(t *testing.T) {
	const usual = "/tf/addons/sourcemod"
	for _, test := range []struct {
		given Paths
		want  string
	}{
		{Paths{Plugins: "/tf/addons/sourcemod3/plugins"}, "/tf/addons/sourcemod3"},
		{Paths{GameRoot: "/tf", Scripting: "/tf/addons/sm/scripting"}, "/tf/addons/sm"},
		{Paths{GameRoot: "/tf", Plugins: "/tf/one/sm/plugins", Scripting: "/tf/one/sm/scripting"}, "/tf/one/sm"},
		{Paths{GameRoot: "/tf", Scripting: "/checkout/addons/sourcemod/scripting"}, usual},
		{Paths{GameRoot: "/tf", Scripting: "/tf/mine/scripting"}, usual},
		{Paths{GameRoot: "/tf", Plugins: usual + "/plugins/mine"}, usual},
	} {
		if got := FindPaths(t.Context(), gamefstest.NewMemory(), test.given); got.SourceMod != test.want || got.GameRoot != "/tf" || got.Spcomp != "" {
			t.Errorf("given %+v, got %+v; want SourceMod in %s", test.given, got, test.want)
		}
	}
}
