package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (f *fixture) journalIs(want ...string) {
	f.t.Helper()
	show := func(c *Content) string {
		if c == nil {
			return "none"
		}
		return string(c.Data)
	}
	var got []string
	for _, c := range f.changes {
		got = append(got, fmt.Sprintf("%s: %s > %s", c.Path.Rel(), show(c.Before), show(c.After)))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Errorf("the journal differs:\n%s", diff)
	}
}

func TestEachChangeIsJournaled(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	p, moved := f.path("plugins/a.smx"), f.path("plugins/disabled/a.smx")
	f.must(p.Create(ctx, []byte("\x00one")))
	if err := p.Create(ctx, []byte("again")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second Create gives %v", err)
	}
	f.must(p.Write(ctx, []byte("two")))
	f.must(p.Write(ctx, []byte("two")))
	f.must(p.Rename(ctx, moved))
	f.holds("plugins/disabled/a.smx", "two")
	f.must(moved.Remove(ctx))
	for _, err := range []error{moved.Remove(ctx), p.Rename(ctx, moved)} {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("with no file, the error is %v", err)
		}
	}
	f.journalIs("a.smx: none > \x00one", "a.smx: \x00one > two", "disabled/a.smx: none > two", "a.smx: two > none", "disabled/a.smx: two > none")
}

func TestScratchIsNeverJournaled(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"new/scratch/a.sp", "plugins/disabled/" + ScratchPrefix + "1.smx"} {
		f.must(f.path(name).Write(t.Context(), []byte("x")))
		f.holds(name, "x")
		f.must(f.path(name).Remove(t.Context()))
	}
	f.journalIs()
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
	wantError(t, f.path("cfg/link").Rename(ctx, f.path("cfg/b")), router.BadRequest, "symbolic link")
	wantError(t, f.path("cfg/a").Rename(ctx, f.path("plugins/a")), router.BadRequest, "out of the cfg folder")
	wantError(t, f.path("cfg/a").Write(ctx, make([]byte, maxFileBytes+1)), router.PayloadTooLarge, "32 MiB")
	f.opts.Dirs[Gamedata] = f.at("wrong/gamedata")
	wantError(t, f.path("wrong/gamedata/a").Write(ctx, nil), router.PreconditionFailed, "check paths")
	f.holds("cfg/a", "kept")
	f.holds("logs/a", "kept")
	f.journalIs()
}

func TestAChangeAndItsJournalEntryFailTogether(t *testing.T) {
	f := newFixture(t)
	f.put("cfg/a", "kept")
	record := f.opts.Journal

	f.opts.Journal = func(context.Context, Change) (func(), error) { return nil, errors.ErrUnsupported }
	if err := f.path("cfg/a").Write(t.Context(), nil); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("the error is %v", err)
	}
	f.holds("cfg/a", "kept")

	f.opts.Journal = func(ctx context.Context, change Change) (func(), error) {
		f.put("cfg/b/in-the-way", "")
		return record(ctx, change)
	}
	wantError(t, f.path("cfg/b").Write(t.Context(), nil), router.PreconditionFailed, "cannot change")
	f.journalIs()
	if entries, _ := os.ReadDir(f.at("cfg")); len(entries) != 2 {
		t.Errorf("the failed write left %v", entries)
	}
}

func TestWritingALinkChangesItsTarget(t *testing.T) {
	f := newFixture(t)
	f.put("cfg/real.cfg", "old")
	f.link("cfg/server.cfg", "real.cfg")
	f.must(f.path("cfg/server.cfg").Write(t.Context(), []byte("new")))
	f.holds("cfg/real.cfg", "new")
	if !isLink(f.at("cfg/server.cfg")) {
		t.Error("the link was replaced")
	}
}

func TestUpdatesFromServersThatShareAFolderLoseNothing(t *testing.T) {
	const writers = 32
	dir := t.TempDir()
	var group sync.WaitGroup
	for range writers {
		p := fixtureIn(t, dir).path("cfg/sub/count")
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
	fixtureIn(t, dir).holds("cfg/sub/count", strings.Repeat("x", writers))
}
