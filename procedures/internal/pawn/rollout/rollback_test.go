package rollout

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// A machine has one plugin's file, and no game that can be reached.
type machine struct {
	t   *testing.T
	dir string
}

func newMachine(t *testing.T) machine {
	m := machine{t, t.TempDir()}
	m.put("plugins/shop.smx", "good")
	return m
}

func (m machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m machine) put(name, content string) {
	m.must(os.MkdirAll(filepath.Dir(filepath.Join(m.dir, name)), 0o700))
	m.must(os.WriteFile(filepath.Join(m.dir, name), []byte(content), 0o600))
}

// start returns the rollouts of a new process.
func (m machine) start() *Rollouts {
	link, err := plugin.NewLink(plugin.Config{})
	m.must(err)
	files := workspace.New(workspace.Options{Layout: workspace.Layout{Plugins: filepath.Join(m.dir, "plugins")}, StateDir: filepath.Join(m.dir, "changes")})
	files.TakeOver()
	return New(Options{Link: link, Files: files, OlderStateDir: filepath.Join(m.dir, "rollouts"), Log: slog.New(slog.DiscardHandler)})
}

// dieAfterDeploying leaves a rollout that never got to look at its build.
func (m machine) dieAfterDeploying(build string, running bool) {
	r := m.start()
	slot, err := r.Locate(m.t.Context(), "shop")
	m.must(err)
	_, err = r.deploy(m.t.Context(), earlierState{File: slot.File, HadFile: true, WasRunning: running}, []workspace.Edit{workspace.Put(slot.Path, []byte(build))})
	m.must(err)
}

// recoversTo checks the file that a new process leaves, and the rollbacks that it has still to finish.
func (m machine) recoversTo(want string, waiting ...earlierState) {
	m.t.Helper()
	r := m.start()
	done := r.Recover(m.t.Context())
	trials, err := r.abandoned(m.t.Context())
	m.must(err)
	var states []earlierState
	for _, trial := range trials {
		states = append(states, stateBefore(trial))
	}
	content, _ := os.ReadFile(filepath.Join(m.dir, "plugins", "shop.smx"))
	if string(content) != want || fmt.Sprint(states) != fmt.Sprint(waiting) || done != (waiting == nil) {
		m.t.Errorf("done %v, the file holds %q, and %+v are waiting; want %q and %+v", done, content, states, want, waiting)
	}
}

var wasRunning = earlierState{File: "shop.smx", HadFile: true, WasRunning: true}

func TestRecoveryRestoresTheLastGoodFileWithoutTheGame(t *testing.T) {
	m := newMachine(t)
	m.dieAfterDeploying("unchecked", true)
	m.dieAfterDeploying("also unchecked", false)
	m.recoversTo("good", wasRunning)
}

func TestRecoveryLeavesAFileThatSomeoneReplaced(t *testing.T) {
	m := newMachine(t)
	m.dieAfterDeploying("unchecked", true)
	m.put("plugins/shop.smx", "copied by hand")
	m.recoversTo("copied by hand")
}

func TestRecoveryReadsWhatAnOlderReleaseLeft(t *testing.T) {
	hash, _ := json.Marshal(sha256.Sum256([]byte("unchecked")))
	leave := func(onDisk string) machine {
		m := newMachine(t)
		m.put("plugins/shop.smx", onDisk)
		m.put(fmt.Sprintf("rollouts/%x.json", sha256.Sum256([]byte("shop.smx"))),
			`{"File":"shop.smx","Previous":{"Data":"Z29vZA==","Mode":0},"WasRunning":true,"BuildHash":`+string(hash)+`}`)
		return m
	}
	m := leave("unchecked")
	m.recoversTo("good", wasRunning)
	m.recoversTo("good", wasRunning) // and not twice
	leave("copied by hand").recoversTo("copied by hand")
}
