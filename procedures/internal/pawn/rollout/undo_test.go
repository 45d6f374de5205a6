package rollout

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// cutShort returns what a later process finds of rollouts that died after their writes. It cannot reach a game.
func cutShort(t *testing.T, builds ...string) (*Rollouts, Slot) {
	t.Helper()
	link, err := plugin.NewLink(plugin.Config{})
	if err != nil {
		t.Fatal(err)
	}
	files := workspace.New(workspace.Options{Dirs: map[workspace.Root]string{workspace.Plugins: t.TempDir()}})
	opts := Options{Link: link, Files: files, StateDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
	slot, err := Locate(files, "shop")
	if err != nil {
		t.Fatal(err)
	}
	put(t, slot, "good")
	for i, build := range builds {
		if _, err := New(opts).deploy(t.Context(), slot, []byte(build), i == 0); err != nil {
			t.Fatal(err)
		}
	}
	return New(opts), slot
}

func put(t *testing.T, slot Slot, content string) {
	t.Helper()
	if err := os.WriteFile(slot.Path.Abs, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestRecoveryRestoresTheLastGoodFileWithoutTheGame(t *testing.T) {
	t.Parallel()
	r, slot := cutShort(t, "unchecked", "also unchecked")
	done := r.Recover(t.Context())
	content, _ := slot.Path.Read()
	if pending, _ := r.journal.find(slot.File); done || string(content) != "good" || !pending.WasRunning {
		t.Errorf("done %v, the file holds %q, and %+v is pending", done, content, pending)
	}
}

func TestRecoveryLeavesAFileThatSomeoneReplaced(t *testing.T) {
	t.Parallel()
	r, slot := cutShort(t, "unchecked")
	put(t, slot, "copied by hand")
	done := r.Recover(t.Context())
	if content, _ := slot.Path.Read(); !done || string(content) != "copied by hand" || r.journal.unfinished() != nil {
		t.Errorf("done %v, and the file holds %q", done, content)
	}
}

func TestChoose(t *testing.T) {
	t.Parallel()
	r, slot := cutShort(t)
	// A second name stands in for a file system that ignores case; on a real one it is there already.
	if err := os.Link(slot.Path.Abs, filepath.Join(filepath.Dir(slot.Path.Abs), "Shop.smx")); err != nil && !errors.Is(err, fs.ErrExist) {
		t.Skip("no hard links here:", err)
	}
	listed := []plugin.PluginInfo{{File: "shop.smx"}, {File: "a/shop.smx"}, {File: "a/once.smx"}, {File: "a/twice.smx"}, {File: "b/twice.smx"}}
	for file, want := range map[string]string{"Shop.smx": "shop.smx", "once.smx": "a/once.smx", "Once.smx": "Once.smx", "twice.smx": "twice.smx"} {
		if got := r.choose(listed, file).File; got != want {
			t.Errorf("%s means %s, want %s", file, got, want)
		}
	}
}
