package apptest

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/scripts"
)

var (
	MissingNative = "native void Nope();\n" + OnStart("Nope();")
	FailsAtStart  = OnStart(`SetFailState("no database");`)
)

// Listed returns what list_plugins says of a file. One that it lacks has no status.
func (a *App) Listed(file string) plugin.PluginInfo {
	a.T.Helper()
	return rollout.Find(Call[plugins.List](a, "list_plugins", nil).Plugins, file)
}

func (a *App) Runs(file string) bool {
	a.T.Helper()
	return rollout.IsRunning(a.Listed(file))
}

// OnStart is a plugin that runs statements as it starts. They are on line 3.
func OnStart(statements string) string {
	return "#include <sourcemod>\npublic void OnPluginStart() {\n" + statements + "\n}\n"
}

// WithCompiler has real spcomp, and no game.
func WithCompiler(t testing.TB) *App {
	t.Helper()
	config := Config(t)
	config.Compiler.SpcompBin = plugintest.Spcomp(t)
	return Start(t, config)
}

func (a *App) PutSource(name, text string) (path string) {
	a.T.Helper()
	path = filepath.Join(a.Paths.Scripting, name)
	PutFile(a.T, path, text)
	return path
}

// Versioned is a plugin that list_plugins can tell from its other builds.
func Versioned(version, statements string) string {
	return OnStart(statements) + `public Plugin myinfo = { name = "Shop", version = "` + version + `" };` + "\n"
}

func (a *App) Apply(source string, input Args) plugins.Applied {
	a.T.Helper()
	a.PutSource("shop.sp", source)
	input["source"] = "shop.sp"
	return Call[plugins.Applied](a, "apply_plugin", input)
}

func (a *App) TryScript(source string) scripts.Started {
	a.T.Helper()
	return Call[scripts.Started](a, "run_scratch", Args{"description": "a test", "source": source})
}

func (a *App) RunScript(source string) scripts.Started {
	a.T.Helper()
	run := a.TryScript(source)
	if !run.OK {
		a.T.Fatalf("the script does not run: %+v", run)
	}
	return run
}

// FindFiles returns the files and folders of the app and its game that match.
func (a *App) FindFiles(match func(path string) bool) (found []string) {
	for _, dir := range []string{a.Paths.GameRoot, a.Paths.Scratch, a.Config.DataDir} {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && match(path) {
				found = append(found, path)
			}
			return nil // files come and go during the walk
		})
	}
	return found
}

func (a *App) ScratchFiles() []string {
	return a.FindFiles(func(path string) bool { return strings.Contains(filepath.Base(path), "mcp_scratch_") })
}

func (a *App) ExpectNoScratchFiles() {
	a.T.Helper()
	if left := a.ScratchFiles(); left != nil {
		a.T.Errorf("left on disk: %q", left)
	}
}

func (a *App) ExpectNoTrace(game *plugintest.Live) {
	a.T.Helper()
	a.ExpectNoScratchFiles()
	if list := game.Console("sm plugins list"); strings.Contains(list, "mcp_scratch_") {
		a.T.Errorf("still loaded:\n%s", list)
	}
}
