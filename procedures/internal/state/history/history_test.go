package history

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type fixture struct {
	*Log
	t     *testing.T
	files *workspace.Workspace
	file  workspace.Path
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t}
	db, err := store.Open(t.Context(), t.TempDir())
	f.must(err)
	t.Cleanup(func() { _ = db.Close() })
	f.Log = New(db, "default", slog.New(slog.DiscardHandler))
	f.files = workspace.New(workspace.Options{Dirs: map[workspace.Root]string{workspace.Cfg: t.TempDir()}, Journal: f.Record})
	f.file, err = f.files.Resolve(workspace.Cfg, filepath.Join("sub", "a.cfg"))
	f.must(err)
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) write(texts ...string) {
	f.t.Helper()
	for _, text := range texts {
		f.must(f.file.Write(f.t.Context(), []byte(text)))
	}
}

func (f *fixture) entries() []Entry {
	f.t.Helper()
	entries, _, err := f.List(f.t.Context(), f.files, Filter{Limit: 100})
	f.must(err)
	return entries
}

func (f *fixture) keeps(want ...int64) {
	f.t.Helper()
	var got []int64
	for _, entry := range f.entries() {
		got = append(got, entry.ID)
	}
	if !slices.Equal(got, want) {
		f.t.Errorf("the entries are %v, want %v", got, want)
	}
}

func TestTheOldestEntriesGo(t *testing.T) {
	f := newFixture(t)
	f.maxEntries = 3
	f.write("a", "b", "c", "d")
	f.keeps(4, 3, 2)

	f.maxBytes = 2001
	f.write(strings.Repeat("\x00", 1000), strings.Repeat("\x00", 1001), "e")
	f.keeps(7, 6)
}

func TestPruneForgetsWhatIsOlderThanTheCutoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.write("a")
		time.Sleep(time.Hour)
		f.write("b")
		f.must(Prune(t.Context(), f.db, time.Now()))
		f.keeps(2)
	})
}

func TestUndoRestoresAnEmptyFileWithItsMode(t *testing.T) {
	f := newFixture(t)
	f.write("")
	f.must(os.Chmod(f.file.Abs, 0o600))
	f.must(f.file.Remove(t.Context()))
	_, err := f.Undo(t.Context(), f.files, 2)
	f.must(err)
	info, err := os.Stat(f.file.Abs)
	f.must(err)
	if info.Size() != 0 || info.Mode() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the file has %d bytes and the mode %v", info.Size(), info.Mode())
	}
}

func TestServersDoNotShareEntries(t *testing.T) {
	f := newFixture(t)
	f.write("a")
	f.server = "other"
	f.keeps()
	if _, err := f.Undo(t.Context(), f.files, 1); err == nil || router.AsError(err).Code != router.NotFound {
		t.Errorf("undoing another server's entry gives %v", err)
	}
}

func TestWhatADiffLeavesOut(t *testing.T) {
	f := newFixture(t)
	f.write("sv_password hunter2\nsv_x 1\n")
	if diff := f.entries()[0].Diff; strings.Contains(diff, "hunter2") || !strings.Contains(diff, "+sv_password [7 bytes]\n+sv_x 1\n") {
		t.Errorf("a new password gives the diff %q", diff)
	}
	f.must(f.file.WithoutDiff().Write(t.Context(), []byte("scratch source")))
	if entry := f.entries()[0]; entry.Diff != "" || !entry.CanUndo {
		t.Errorf("a write without a diff gives %+v", entry)
	}
	f.write(strings.Repeat("a line\n", 20_000))
	if entry := f.entries()[0]; !entry.DiffTruncated || len(entry.Diff) > textfile.MaxDiffBytes || !strings.HasSuffix(entry.Diff, "+a line\n") {
		t.Errorf("a long diff has %d bytes, and truncated is %v", len(entry.Diff), entry.DiffTruncated)
	}
}

func TestAChangeIsKeptAfterItsCallerHangsUp(t *testing.T) {
	f := newFixture(t)
	ctx, hangUp := context.WithCancel(t.Context())
	hangUp()
	f.must(f.file.Write(ctx, []byte("a")))
	f.keeps(1)
}

func TestNoFileChangesWhileTheStoreCannotBeWritten(t *testing.T) {
	f := newFixture(t)
	f.write("kept")
	_, err := f.db.Write.Exec(`PRAGMA query_only = 1`)
	f.must(err)
	if err := f.file.Remove(t.Context()); err == nil || !strings.Contains(err.Error(), "dataDir") || !f.file.Exists() {
		t.Fatalf("the delete gives %v", err)
	}
	_, err = f.db.Write.Exec(`PRAGMA query_only = 0`)
	f.must(err)
	f.must(f.file.Remove(t.Context()))
	f.keeps(2, 1)
}
