package procedures

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFindPaths(t *testing.T) {
	install := t.TempDir()
	game := filepath.Join(install, "tf")
	sourcemod := filepath.Join(game, "addons", "sourcemod")
	whole := gamePaths{
		GameRoot:  game,
		SourceMod: sourcemod,
		Scripting: filepath.Join(sourcemod, "scripting"),
		Plugins:   filepath.Join(sourcemod, "plugins"),
		Cfg:       filepath.Join(game, "cfg"),
		Spcomp:    filepath.Join(sourcemod, "scripting", "spcomp"),
	}
	if runtime.GOOS == "windows" {
		whole.Spcomp += ".exe"
	}
	putFile(t, whole.Spcomp, "")

	for name, test := range map[string]struct {
		set  func(*ServerConfig)
		want gamePaths
	}{
		"the game folder":      {func(c *ServerConfig) { c.Paths.GameRoot = game }, whole},
		"the folder above it":  {func(c *ServerConfig) { c.Paths.GameRoot = install }, whole},
		"the plugins folder":   {func(c *ServerConfig) { c.Paths.PluginsDir = whole.Plugins }, whole},
		"the scripting folder": {func(c *ServerConfig) { c.Paths.ScriptingDir = whole.Scripting }, whole},
		"a folder elsewhere":   {func(c *ServerConfig) { c.Paths.PluginsDir = install }, gamePaths{Plugins: install}},
		"none":                 {func(*ServerConfig) {}, gamePaths{}},
	} {
		var config ServerConfig
		test.set(&config)
		if diff := cmp.Diff(test.want, findPaths(config)); diff != "" {
			t.Errorf("given %s:\n%s", name, diff)
		}
	}
}
