//go:build unix

package workspace

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestWriteKeepsTheMode(t *testing.T) {
	f := newFixture(t)
	for _, mode := range []fs.FileMode{0o600, 0o666, 0o755} {
		f.put("cfg/a", "old")
		f.must(os.Chmod(f.at("cfg/a"), mode))
		f.must(f.path("cfg/a").Write(t.Context(), []byte("new")))
		if info, _ := os.Stat(f.at("cfg/a")); info.Mode() != mode {
			t.Errorf("the mode %v became %v", mode, info.Mode())
		}
	}
}

func TestWriteKeepsTheOwner(t *testing.T) {
	f := newFixture(t)
	f.put("cfg/old", "old")
	if err := os.Chown(f.at("cfg/old"), 1201, 1202); err != nil {
		t.Skipf("only root can give a file away: %v", err)
	}
	f.must(os.Chown(f.at("cfg"), 1301, 1302))
	f.must(f.path("cfg/old").Write(t.Context(), nil))
	f.must(f.path("cfg/a/b/new").Write(t.Context(), nil))
	for name, want := range map[string][2]uint32{"cfg/old": {1201, 1202}, "cfg/a": {1301, 1302}, "cfg/a/b/new": {1301, 1302}} {
		info, err := os.Stat(f.at(name))
		f.must(err)
		if stat := info.Sys().(*syscall.Stat_t); [2]uint32{stat.Uid, stat.Gid} != want {
			t.Errorf("%s belongs to %d:%d, want %v", name, stat.Uid, stat.Gid, want)
		}
	}
}

func TestAPipeIsRefusedWithoutBlocking(t *testing.T) {
	f := newFixture(t)
	f.must(syscall.Mkfifo(f.at("cfg/pipe"), 0o644))
	_, err := f.path("cfg/pipe").Read(t.Context())
	wantError(t, err, router.BadRequest, "not a regular file")
}

func TestKillDuringAWrite(t *testing.T) {
	const variable, name = "WORKSPACE_TEST_WRITER", "plugins/sub/a.smx"
	versions := [2][]byte{bytes.Repeat([]byte("a"), 4<<20), bytes.Repeat([]byte("b"), 3<<20)}
	if dir := os.Getenv(variable); dir != "" {
		f := fixtureIn(t, dir, nil)
		f.opts.History, f.ledger = nil, ""
		for i, parent := 1, os.Getppid(); os.Getppid() == parent; i++ {
			f.must(f.path(name).Write(t.Context(), versions[i%2]))
		}
		return
	}

	f := newFixture(t)
	f.put(name, string(versions[0]))
	f.put("plugins/sub/.theirs.tmp", "kept")
	leftovers := func() []string {
		found, _ := filepath.Glob(f.at("plugins/sub/.sourcemod-mcp-tmp-*"))
		return found
	}
	// A kill can come just after the rename, so go on until some have hit mid-write.
	deadline := time.Now().Add(2 * time.Minute)
	for hits := 0; hits < 3; {
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKillDuringAWrite$")
		writer.Env = append(os.Environ(), variable+"="+f.dir)
		f.must(writer.Start())
		for len(leftovers()) == 0 {
			if time.Now().After(deadline) {
				t.Fatal("the writer was never caught writing")
			}
		}
		f.must(writer.Process.Kill())
		_ = writer.Wait() // reports the kill

		if got, err := os.ReadFile(f.at(name)); !bytes.Equal(got, versions[0]) && !bytes.Equal(got, versions[1]) {
			t.Fatalf("the file is neither version: %d bytes, %v", len(got), err)
		}
		hits += len(leftovers())
		f.Tidy(t.Context())
		if left := leftovers(); len(left) > 0 {
			t.Fatalf("the sweep left %v", left)
		}
	}

	inFlight := "plugins/" + gamefs.TempName()
	f.put(inFlight, "kept")
	f.Tidy(t.Context())
	f.holds(inFlight, "kept")
	f.holds("plugins/sub/.theirs.tmp", "kept")
}
