package workspace

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (f *fixture) packageFile(name string) Path {
	f.t.Helper()
	p, err := f.PackageFile(f.t.Context(), name)
	f.must(err)
	return p
}

// tryUpgrade replaces a library outside the ordinary roots, deletes a plugin and creates a config.
func (f *fixture) tryUpgrade() *Pending {
	f.t.Helper()
	ctx := f.t.Context()
	library, err := Spool(ctx, filepath.Join(f.t.TempDir(), "new"), strings.NewReader("new core"))
	f.must(err)
	trial, err := f.TryPackage(ctx, "a note", history.Receipt{Name: "core", Before: "1", After: "2"},
		Edit{f.packageFile("addons/sourcemod/bin/core.so"), func(*Content) (*Content, error) { return library, nil }},
		Delete(ctx, f.packageFile("addons/sourcemod/plugins/dropped.smx")),
		Put(f.packageFile("cfg/added.cfg"), []byte("added")))
	f.must(err)
	return trial
}

func (f *fixture) plantVersion1() *fixture {
	f.put("bin/core.so", "old core")
	f.put("plugins/dropped.smx", "build")
	f.must(f.opts.History.Swap(f.t.Context(), &history.Receipt{Name: "core", After: "1"}))
	return f
}

func (f *fixture) hasVersion(want string) {
	f.t.Helper()
	if receipts, err := f.Receipts(f.t.Context()); receipts["core"] != want || err != nil {
		f.t.Errorf("the receipts are %v, %v; want %s", receipts, err, want)
	}
	f.holds("bin/core.so", map[string]string{"1": "old core", "2": "new core"}[want])
	f.filesAre(map[string]map[string]string{"1": {"plugins/dropped.smx": "build"}, "2": {"cfg/added.cfg": "added"}}[want])
}

func (f *fixture) spoolHolds(changes int) {
	f.t.Helper()
	f.must(f.Settle(f.t.Context()))
	if folders, _ := os.ReadDir(f.spoolDir("")); len(folders) != changes {
		f.t.Errorf("the spool has %v, want %d changes", folders, changes)
	}
}

func TestAReceiptIsUndoneAndRedoneWithItsFiles(t *testing.T) {
	f, ctx := newFixture(t).plantVersion1(), t.Context()
	trial := f.tryUpgrade()
	f.must(trial.Keep(ctx))
	f.hasVersion("2")
	if entry := f.entries()[0]; entry.Package != "core" || !entry.CanUndo || !strings.Contains(entry.Text, "-old core") {
		t.Errorf("the entry is %+v", entry)
	}
	undone, err := f.Undo(ctx, trial.ID())
	f.must(err)
	f.hasVersion("1")
	redone, err := f.Undo(ctx, undone.UndoID)
	f.must(err)
	f.hasVersion("2")

	f.must(f.opts.History.Swap(ctx, &history.Receipt{Name: "core", Before: "2", After: "3"}))
	_, err = f.Undo(ctx, redone.UndoID)
	wantError(t, err, router.Conflict, "the package core")
	if f.holds("bin/core.so", "new core"); f.entries()[0].CanUndo {
		t.Error("it is offered for undo although the package has changed")
	}

	f.spoolHolds(3)
	_, err = f.db.Write.ExecContext(ctx, "DELETE FROM file_history WHERE id = ?", trial.ID())
	f.must(err)
	f.spoolHolds(2)
}

func TestOnlyAPackageReachesBeyondTheRoots(t *testing.T) {
	f, ctx := newFixture(t).plantVersion1(), t.Context()
	_, err := f.Resolve(ctx, Scripting, f.at("bin/core.so"))
	wantError(t, err, router.Forbidden, "outside the allowed roots")
	for name, why := range map[string]string{
		"cfg/config.json":                   "private",
		"addons/sourcemod/data/link.tokens": "private",
		"addons/sourcemod/../../../x":       "outside",
		"bin/server.so":                     "no folder that a package may use",
	} {
		_, err := f.PackageFile(ctx, name)
		wantError(t, err, router.Forbidden, why)
	}
	f.opts.Programs = func() []string { return []string{f.at("bin/core.so")} }
	f.wide = f.forPackages()
	for name, why := range map[string]string{"shop/shop.sp": "read-only", "logs/errors.log": "read-only", "bin/core.so": "a program"} {
		_, err := f.TryPackage(ctx, "", history.Receipt{Name: "x", After: "1"}, Put(f.packageFile("addons/sourcemod/"+name), nil))
		wantError(t, err, router.Forbidden, why)
	}
}

func TestAReceiptIsTrueAfterAKillAtAnyStep(t *testing.T) {
	const variable = "WORKSPACE_TEST_PACKAGE_VICTIM"
	if orders := filepath.SplitList(os.Getenv(variable)); len(orders) > 0 {
		left, _ := strconv.Atoi(orders[1])
		f := fixtureIn(t, orders[0], &watchedDisk{step: func(string) error {
			if left--; left == 0 {
				self, _ := os.FindProcess(os.Getpid())
				_ = self.Kill()
				select {}
			}
			return nil
		}})
		trial := f.tryUpgrade()
		f.must(trial.Keep(t.Context()))
		_, err := f.Undo(t.Context(), trial.ID())
		f.must(err)
		return
	}

	// With no entry the upgrade was taken back, with one it stands, and with two it was undone.
	outcomes := map[int]int{}
	for step, killed := 1, true; killed; step++ {
		dir := newFixture(t).plantVersion1().dir
		victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), variable+"="+dir+string(filepath.ListSeparator)+strconv.Itoa(step), "TMPDIR="+t.TempDir())
		output, err := victim.CombinedOutput()
		if killed = err != nil; killed && len(output) > 0 {
			t.Fatalf("step %d: %v\n%s", step, err, output)
		}

		next := fixtureIn(t, dir, nil)
		trials, err := next.Abandoned(context.Background())
		next.must(err)
		for _, trial := range trials {
			next.hasVersion("1") // before the game is heard from
			next.must(trial.Drop(t.Context()))
		}
		entries := len(next.entries())
		outcomes[entries]++
		next.hasVersion([]string{"1", "2", "1"}[entries])
		next.spoolHolds(entries)
		next.leftNothingBehind()
	}
	if len(outcomes) != 3 {
		t.Errorf("the kills did not land in each stage: %v", outcomes)
	}
}
