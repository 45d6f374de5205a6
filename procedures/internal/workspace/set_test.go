package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// watchedDisk calls step before and after each change to a file. An error from the first call stops the change.
type watchedDisk struct {
	local.Disk
	step func(op string) error
	turn sync.Mutex // any FS but the plain disk gets its writes side by side
}

func (d *watchedDisk) around(op string, change func() error) error {
	d.turn.Lock()
	defer d.turn.Unlock()
	if err := d.step(op); err != nil {
		return err
	}
	defer func() { _ = d.step("done") }()
	return change()
}

func (d *watchedDisk) Write(ctx context.Context, name gamefs.Name, content io.Reader, opts gamefs.WriteOptions) error {
	return d.around("write", func() error { return d.Disk.Write(ctx, name, content, opts) })
}

func (d *watchedDisk) Remove(ctx context.Context, name gamefs.Name) error {
	return d.around("remove", func() error { return d.Disk.Remove(ctx, name) })
}

var (
	beforeTheSet = map[string]string{"cfg/replaced": "old", "cfg/deleted": "doomed", "plugins/moved": "build"}
	afterTheSet  = map[string]string{"cfg/replaced": "new", "scripting/sub/created": "fresh", "cfg/arrived": "build"}
)

const theSet = "updated cfg/replaced, created scripting/sub/created, created cfg/arrived, deleted cfg/deleted, deleted plugins/moved"

func (f *fixture) plantForTheSet() *fixture {
	for name, text := range beforeTheSet {
		f.put(name, text)
	}
	return f
}

func (f *fixture) theSet() []Edit {
	ctx := f.t.Context()
	return append([]Edit{
		Delete(ctx, f.path("cfg/deleted")), Put(f.path("cfg/replaced"), []byte("new")), Put(f.path("scripting/sub/created"), []byte("fresh")),
	}, Move(ctx, f.path("plugins/moved"), f.path("cfg/arrived"))...)
}

// files returns the text of every file in the game's folders, hidden ones too.
func (f *fixture) files() map[string]string {
	files := map[string]string{}
	for _, root := range []string{"cfg", "plugins", "scripting"} {
		f.must(fs.WalkDir(os.DirFS(f.dir), root, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				data, _ := os.ReadFile(f.at(name))
				files[name] = string(data)
			}
			return err
		}))
	}
	return files
}

func (f *fixture) filesAre(want map[string]string) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.files()); diff != "" {
		f.t.Errorf("the files differ:\n%s", diff)
	}
}

func (f *fixture) leftNothingBehind() {
	f.t.Helper()
	if entries, err := f.ledger.Read(); len(entries) > 0 || err != nil {
		f.t.Errorf("the ledger holds %v, %v", entries, err)
	}
}

func TestASetIsOneEntryAndOneUndo(t *testing.T) {
	f, ctx := newFixture(t).plantForTheSet(), t.Context()
	id, err := f.Change(ctx, f.theSet()...)
	f.must(err)
	f.filesAre(afterTheSet)
	f.historyIs(theSet)
	if diff := f.entries()[0].Text; !strings.Contains(diff, "+fresh") || !strings.Contains(diff, "-doomed") {
		t.Errorf("the diff lacks a file:\n%s", diff)
	}
	if entries, _, _ := f.History(ctx, history.Filter{Paths: []string{f.at("cfg/deleted")}, Limit: 1}); len(entries) != 1 || len(entries[0].Others) != 4 {
		t.Errorf("asking for one of its files gives %+v", entries)
	}
	_, err = f.Undo(ctx, id+1)
	wantError(t, err, router.NotFound, "no entry")

	f.put("cfg/arrived", "edited since")
	_, err = f.Undo(ctx, id)
	wantError(t, err, router.Conflict, f.at("cfg/arrived"))
	if f.holds("cfg/replaced", "new"); f.entries()[0].CanUndo {
		t.Error("it is offered for undo although one of its files has changed")
	}
	f.put("cfg/arrived", "build")

	undone, err := f.Undo(ctx, id)
	f.must(err)
	f.filesAre(beforeTheSet)
	_, err = f.Undo(ctx, undone.UndoID)
	f.must(err)
	f.filesAre(afterTheSet)
	f.leftNothingBehind()
}

func TestASetThatFailsAtAnyStepIsAbsent(t *testing.T) {
	for failAt := 1; ; failAt++ {
		steps := 0
		f := fixtureIn(t, t.TempDir(), &watchedDisk{step: func(op string) error {
			if op != "done" {
				steps++
			}
			if steps == failAt && op != "done" {
				return syscall.ENOSPC
			}
			return nil
		}}).plantForTheSet()
		if _, err := f.Change(t.Context(), f.theSet()...); err == nil {
			if failAt < 6 {
				t.Errorf("step %d failed, and the change did not", failAt)
			}
			return
		} else if !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("step %d: the error is %v", failAt, err)
		}
		f.filesAre(beforeTheSet)
		f.historyIs()
		f.leftNothingBehind()
	}
}

func TestFilesThatCannotBePutBackAtOnceArePutBackLater(t *testing.T) {
	connected := true
	disk := &watchedDisk{}
	f := fixtureIn(t, t.TempDir(), disk).plantForTheSet()
	disk.step = func(op string) error {
		if connected = connected && op != "remove"; !connected {
			return io.ErrUnexpectedEOF
		}
		return nil
	}
	if _, err := f.Change(t.Context(), f.theSet()...); err == nil || !strings.Contains(err.Error(), "put back as soon as") || f.Settle(t.Context()) == nil {
		t.Fatalf("the error is %v", err)
	}
	disk.step = func(string) error { return nil }
	f.must(f.Settle(t.Context()))
	f.filesAre(beforeTheSet)
	f.historyIs()
	f.leftNothingBehind()
}

func TestATrialIsRestoredWithNoDatabaseAndNoFreeSpace(t *testing.T) {
	disk := &watchedDisk{step: func(string) error { return nil }}
	f := fixtureIn(t, t.TempDir(), disk).plantForTheSet()
	trial, err := f.Try(t.Context(), "a note", f.theSet()...)
	f.must(err)
	disk.step = func(op string) error {
		if op == "write" {
			return syscall.ENOSPC
		}
		return nil
	}
	f.must(f.db.Close())
	if asBefore, err := trial.Restore(t.Context()); !asBefore || err != nil {
		t.Fatalf("as before: %v, %v", asBefore, err)
	}
	f.must(trial.Drop(t.Context()))
	f.filesAre(beforeTheSet)
	f.leftNothingBehind()
}

// The test binary is run again for each step of a change, and kills itself at that step.
func TestAChangeIsWholeOrAbsentAfterAKillAtAnyStep(t *testing.T) {
	const variable = "WORKSPACE_TEST_VICTIM"
	kinds := map[string]struct {
		change func(*fixture) error
		after  map[string]string
		entry  string
	}{
		"set": {func(f *fixture) error {
			_, err := f.Change(t.Context(), f.theSet()...)
			return err
		}, afterTheSet, theSet},
		"write": {
			func(f *fixture) error { return f.path("cfg/replaced").Write(t.Context(), []byte("new")) },
			map[string]string{"cfg/replaced": "new", "cfg/deleted": "doomed", "plugins/moved": "build"}, "updated cfg/replaced",
		},
	}
	if orders := filepath.SplitList(os.Getenv(variable)); len(orders) > 0 {
		left, _ := strconv.Atoi(orders[2])
		f := fixtureIn(t, orders[0], &watchedDisk{step: func(string) error {
			if left--; left == 0 {
				self, _ := os.FindProcess(os.Getpid())
				_ = self.Kill()
				select {}
			}
			return nil
		}})
		f.must(kinds[orders[1]].change(f))
		return
	}

	for name, kind := range kinds {
		outcomes := map[bool]int{}
		for step, killed := 1, true; killed; step++ {
			dir := newFixture(t).plantForTheSet().dir
			victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			victim.Env = append(os.Environ(), variable+"="+strings.Join([]string{dir, name, strconv.Itoa(step)}, string(filepath.ListSeparator)))
			output, err := victim.CombinedOutput()
			if killed = err != nil; killed && len(output) > 0 {
				t.Fatalf("%s, step %d: %v\n%s", name, step, err, output)
			}

			next := fixtureIn(t, dir, nil)
			whole := len(next.entries()) > 0
			if outcomes[whole]++; whole {
				next.filesAre(kind.after)
				next.historyIs(kind.entry)
			} else {
				next.filesAre(beforeTheSet)
			}
			next.leftNothingBehind()
		}
		if outcomes[false] == 0 || outcomes[true] < 2 {
			t.Errorf("%s: the kills did not land on both sides of the change: %v", name, outcomes)
		}
	}
}

func TestATrialOfADeadProcessIsTakenBack(t *testing.T) {
	dead := newFixture(t).plantForTheSet()
	_, err := dead.Try(t.Context(), "a note", Delete(t.Context(), dead.path("cfg/deleted")), Put(dead.path("cfg/replaced"), []byte("new")))
	dead.must(err)
	dead.put("cfg/replaced", "edited by hand")

	f := fixtureIn(t, dead.dir, nil)
	trials, err := f.Abandoned(t.Context())
	if err != nil || len(trials) != 1 || string(trials[0].Note) != `"a note"` {
		t.Fatalf("abandoned: %v, %v", trials, err)
	}
	f.holds("cfg/deleted", "doomed")
	f.holds("cfg/replaced", "edited by hand")
	f.must(trials[0].Drop(t.Context()))
	f.historyIs("updated cfg/replaced, deleted cfg/deleted") // it has the only copy of "old"
	f.leftNothingBehind()
}
