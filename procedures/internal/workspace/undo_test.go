package workspace

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

func TestUndoRestoresAnEmptyFileWithItsMode(t *testing.T) {
	f := newFixture(t)
	f.put("cfg/a.cfg", "")
	f.must(os.Chmod(f.at("cfg/a.cfg"), 0o600))
	f.must(f.path("cfg/a.cfg").Remove(t.Context()))
	_, err := f.Undo(t.Context(), 1)
	f.must(err)
	info, err := os.Stat(f.at("cfg/a.cfg"))
	f.must(err)
	if info.Size() != 0 || info.Mode() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the file has %d bytes and the mode %v", info.Size(), info.Mode())
	}
}

func TestWhatADiffLeavesOut(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	file := f.path("cfg/a.cfg")
	f.must(file.Write(ctx, []byte("sv_password hunter2\nsv_x 1\n")))
	if diff := f.entries()[0].Text; strings.Contains(diff, "hunter2") || !strings.Contains(diff, "+sv_password [7 bytes]\n+sv_x 1\n") {
		t.Errorf("a new password gives the diff %q", diff)
	}
	f.put("new/scratch/a.sp", "scratch source")
	f.must(f.move(f.path("new/scratch/a.sp"), file))
	if entry := f.entries()[0]; entry.Text != "" || entry.Others != nil || !entry.CanUndo {
		t.Errorf("a move out of scratch gives %+v", entry)
	}
	f.must(file.Write(ctx, []byte(strings.Repeat("a line\n", 20_000))))
	if entry := f.entries()[0]; !entry.Truncated || len(entry.Text) > textfile.MaxDiffBytes || !strings.HasSuffix(entry.Text, "+a line\n") {
		t.Errorf("a long diff has %d bytes, and truncated is %v", len(entry.Text), entry.Truncated)
	}
}
