package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (f *fixture) entries() []history.Entry {
	f.t.Helper()
	entries, _, err := f.History(f.t.Context(), history.Filter{Limit: 100})
	f.must(err)
	return entries
}

// historyIs takes the entries oldest first, each as "created a.cfg, deleted b.cfg".
func (f *fixture) historyIs(want ...string) {
	f.t.Helper()
	var got []string
	for _, e := range slices.Backward(f.entries()) {
		var parts []string
		for _, part := range append([]history.Part{{Path: e.Path, Action: e.Action}}, e.Others...) {
			parts = append(parts, part.Action+" "+strings.TrimPrefix(filepath.ToSlash(part.Path), filepath.ToSlash(f.dir)+"/"))
		}
		got = append(got, strings.Join(parts, ", "))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Errorf("the history differs:\n%s", diff)
	}
}

func (f *fixture) move(from, to Path) error {
	_, err := f.Change(f.t.Context(), Move(f.t.Context(), from, to)...)
	return err
}

func TestEachChangeIsInTheHistory(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	p, moved := f.path("plugins/a.smx"), f.path("plugins/disabled/a.smx")
	f.must(p.Create(ctx, []byte("\x00one")))
	if err := p.Create(ctx, []byte("again")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second Create gives %v", err)
	}
	f.must(p.Write(ctx, []byte("two")))
	f.must(p.Write(ctx, []byte("two")))
	f.must(f.move(p, moved))
	f.holds("plugins/disabled/a.smx", "two")
	f.must(moved.Remove(ctx))
	for _, err := range []error{moved.Remove(ctx), f.move(p, moved)} {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("with no file, the error is %v", err)
		}
	}
	f.historyIs("created plugins/a.smx", "updated plugins/a.smx", "created plugins/disabled/a.smx, deleted plugins/a.smx", "deleted plugins/disabled/a.smx")
}

func TestScratchAndFleetingFilesStayOutOfTheHistory(t *testing.T) {
	f := newFixture(t)
	for _, p := range []Path{f.path("new/scratch/a.sp"), f.path("plugins/disabled/a.smx").Fleeting()} {
		f.must(p.Write(t.Context(), []byte("x")))
		f.must(p.Remove(t.Context()))
	}
	f.historyIs()
}

func TestRefusedChanges(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	f.put("cfg/a", "kept")
	f.put("logs/a", "kept")
	f.link("cfg/link", "a")
	wantError(t, f.path("logs/a").Remove(ctx), router.Forbidden, "read-only")
	wantError(t, f.path("logs/b").Write(ctx, nil), router.Forbidden, "read-only")
	wantError(t, f.path("cfg").Remove(ctx), router.BadRequest, "is a folder")
	wantError(t, f.path("cfg/link").Remove(ctx), router.BadRequest, "symbolic link")
	wantError(t, f.move(f.path("cfg/link"), f.path("cfg/b")), router.BadRequest, "symbolic link")
	wantError(t, f.move(f.path("cfg/a"), f.path("cfg/A")), router.BadRequest, "may be one file")
	wantError(t, f.path("cfg/a").Write(ctx, make([]byte, maxFileBytes+1)), router.PayloadTooLarge, "32 MiB")
	f.folder(Gamedata).dir = f.at("wrong/gamedata")
	wantError(t, f.path("wrong/gamedata/a").Write(ctx, nil), router.PreconditionFailed, "check paths")
	f.holds("cfg/a", "kept")
	f.holds("logs/a", "kept")
	f.historyIs()
}

func TestNoFileChangesWhileTheHistoryCannotBeWritten(t *testing.T) {
	f := newFixture(t)
	f.put("cfg/a", "kept")
	_, err := f.db.Write.Exec(`PRAGMA query_only = 1`)
	f.must(err)
	wantError(t, f.path("cfg/a").Remove(t.Context()), router.ServiceUnavailable, "dataDir")
	f.holds("cfg/a", "kept")
	f.leftNothingBehind()
}

func TestAChangeGoesOnAfterItsCallerHangsUp(t *testing.T) {
	f := newFixture(t)
	ctx, hangUp := context.WithCancel(t.Context())
	f.must(f.path("cfg/a").Update(ctx, func(*Content) (*Content, error) {
		hangUp()
		return &Content{Data: []byte("a")}, nil
	}))
	f.historyIs("created cfg/a")
}

func TestWritingALinkChangesItsTarget(t *testing.T) {
	f := newFixture(t)
	f.put("cfg/real.cfg", "old")
	f.link("cfg/server.cfg", "real.cfg")
	f.must(f.path("cfg/server.cfg").Write(t.Context(), []byte("new")))
	f.holds("cfg/real.cfg", "new")
	if _, err := os.Readlink(f.at("cfg/server.cfg")); err != nil {
		t.Error("the link was replaced")
	}
}

func TestUpdatesFromServersThatShareAFolderLoseNothing(t *testing.T) {
	const writers = 32
	dir := t.TempDir()
	var group sync.WaitGroup
	for range writers {
		p, err := New(Options{Layout: Layout{Cfg: filepath.Join(dir, "cfg")}}).At(t.Context(), Cfg, "sub/count")
		if err != nil {
			t.Fatal(err)
		}
		group.Go(func() {
			err := p.Update(t.Context(), func(old *Content) (*Content, error) {
				return &Content{Data: fmt.Appendf(nil, "%sx", old.Bytes())}, nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	fixtureIn(t, dir, nil).holds("cfg/sub/count", strings.Repeat("x", writers))
}
