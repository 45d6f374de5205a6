package plugintest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const bridgeName = "mcp_bridge"

// bridgeBuilds holds a func() ([]byte, error) for each digest of the bridge's
// sources, so that a process compiles them once.
var bridgeBuilds sync.Map

// Spcomp returns the SourcePawn compiler named by SM_MCP_TEST_SPCOMP or found on
// PATH, and skips the test if there is none. Links are resolved, so the stock
// include folder is beside it.
func Spcomp(t testing.TB) string {
	t.Helper()
	path, err := filepath.EvalSymlinks(findProgram(t, "SM_MCP_TEST_SPCOMP", "spcomp64", "spcomp"))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Install writes source to scripting/NAME.sp and compiles it to
// plugins/NAME.smx. It does not load the plugin.
func (l *Live) Install(name, source string) {
	l.t.Helper()
	l.writeFile(l.sourceModPath("scripting", name+".sp"), []byte(source))
	smx, err := l.compile(l.compiler(), name)
	l.must(err, "compile "+name)
	l.writePlugin(name, smx)
}

// Load loads plugins/NAME.smx, which must then run, and returns what was printed.
func (l *Live) Load(name string) string {
	l.t.Helper()
	reply := l.Console(pluginsCommand("load", name))
	if !strings.Contains(reply, "[SM] Loaded plugin") {
		l.t.Fatalf("%s did not load: %s", name, reply)
	}
	return reply
}

// InstallBridge lays sources into the scripting folder and settings into the
// game folder, then builds the bridge plugin and loads it afresh.
func (l *Live) InstallBridge(sources fs.FS, settings map[string][]byte) {
	l.t.Helper()
	digest, compiler := l.writeSources(sources), l.compiler()
	build, _ := bridgeBuilds.LoadOrStore(digest, sync.OnceValues(func() ([]byte, error) {
		return l.compile(compiler, bridgeName)
	}))
	smx, err := build.(func() ([]byte, error))()
	l.must(err, "compile the bridge")

	l.Console(pluginsCommand("unload", bridgeName))
	l.writePlugin(bridgeName, smx)
	for path, content := range settings {
		l.writeFile(filepath.Join(l.GameDir, path), content)
	}
	l.Load(bridgeName)
	l.muteHitches()
}

// muteHitches keeps a busy machine from adding hitch events to a test. One that wants them sets the cvar again.
func (l *Live) muteHitches() {
	if !usesOutsideServer() {
		l.Console("mcp_bridge_hitch_ms 0")
	}
}

func (l *Live) writeSources(sources fs.FS) (digest string) {
	l.t.Helper()
	hash := sha256.New()
	l.must(fs.WalkDir(sources, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(sources, path)
		if err != nil {
			return err
		}
		l.writeFile(l.sourceModPath("scripting", path), content)
		_, err = fmt.Fprintf(hash, "%q %q", path, content)
		return err
	}), "read the bridge's sources")
	return string(hash.Sum(nil))
}

// compiler prefers the server's own, whose code its SourceMod is sure to run.
func (l *Live) compiler() string {
	l.t.Helper()
	for _, name := range []string{"spcomp64", "spcomp"} {
		if path, err := exec.LookPath(l.sourceModPath("scripting", name)); err == nil {
			return path
		}
	}
	return Spcomp(l.t)
}

func (l *Live) compile(compiler, name string) ([]byte, error) {
	smx := filepath.Join(l.t.TempDir(), "plugin.smx")
	spcomp := exec.CommandContext(l.t.Context(), compiler, name+".sp", "-i", "include", "-o", smx)
	spcomp.Dir = l.sourceModPath("scripting")
	if printed, err := spcomp.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, printed)
	}
	return os.ReadFile(smx)
}

func (l *Live) writePlugin(name string, smx []byte) {
	l.t.Helper()
	l.writeFile(l.sourceModPath("plugins", name+".smx"), smx)
	if l.command == nil {
		l.t.Cleanup(func() { l.Console(pluginsCommand("unload", name)) })
	}
}

func (l *Live) writeFile(path string, content []byte) {
	l.t.Helper()
	if l.command == nil {
		l.restoreAfterTest(path)
	}
	l.must(os.MkdirAll(filepath.Dir(path), 0o755), "make a folder")
	l.must(os.WriteFile(path, content, 0o644), "write a file")
}

func (l *Live) restoreAfterTest(path string) {
	l.t.Helper()
	before, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		l.t.Cleanup(func() { _ = os.Remove(path) }) // the test may have removed it
		return
	}
	l.must(err, "save a file's content")
	l.t.Cleanup(func() { l.must(os.WriteFile(path, before, 0o644), "restore a file") })
}

func (l *Live) sourceModPath(parts ...string) string {
	return filepath.Join(l.GameDir, "addons", "sourcemod", filepath.Join(parts...))
}

func pluginsCommand(verb, name string) string {
	return fmt.Sprintf(`sm plugins %s "%s.smx"`, verb, name)
}
