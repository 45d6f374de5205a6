// Package gamefstest has the tests that every [gamefs.FS] must pass, and an FS
// in memory for testing the code that uses one.
package gamefstest

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// Contract runs the suite. Each call of open returns an FS and the absolute
// path of an empty folder on it, with no link in that path.
func Contract(t *testing.T, open func(*testing.T) (fsys gamefs.FS, dir string)) {
	for name, test := range map[string]func(folder){
		"a written file reads back from any offset":      readsBack,
		"a write makes its root but nothing above it":    makesFolders,
		"a listing is sorted and describes its entries":  lists,
		"a missing name matches ErrNotExist":             reportsMissing,
		"a name of the wrong kind is refused":            refusesWrongKinds,
		"a failed write leaves the earlier version":      keepsEarlierVersion,
		"a reader finds the whole of one version":        neverHalfWritten,
		"a rename replaces its target":                   renames,
		"only an empty folder is removed":                removes,
		"tidying spares this process's temporary files":  tidies,
		"a path with no link leads to itself":            follows,
		"names with spaces and accents are kept as such": keepsNames,
		"an ended context stops every call":              obeysContext,
	} {
		t.Run(name, func(t *testing.T) {
			fsys, dir := open(t)
			test(folder{t, fsys, dir})
		})
	}
}

// A folder is the subject of one test.
type folder struct {
	*testing.T
	fsys gamefs.FS
	dir  string
}

func (f folder) name(rel string) gamefs.Name { return gamefs.Name{Root: f.dir, Rel: rel} }

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) wantError(call string, err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Errorf("%s: got the error %v, want %v", call, err, want)
	}
}

func (f folder) write(rel, text string) {
	f.Helper()
	f.must(gamefs.WriteFile(f.Context(), f.fsys, f.name(rel), []byte(text), gamefs.WriteOptions{}))
}

func (f folder) wantText(name gamefs.Name, offset int64, want string) {
	f.Helper()
	if got, err := gamefs.ReadRange(f.Context(), f.fsys, name, offset, 1<<20); err != nil || string(got) != want {
		f.Errorf("%s from %d: got %q, %v; want %q", name, offset, got, err, want)
	}
}

func (f folder) wantListing(rel string, want ...string) []fs.FileInfo {
	f.Helper()
	infos, err := f.fsys.List(f.Context(), f.name(rel))
	f.must(err)
	var got []string
	for _, info := range infos {
		got = append(got, info.Name())
	}
	if !slices.Equal(got, want) {
		f.Fatalf("%s holds %q, want %q", rel, got, want)
	}
	return infos
}

func readsBack(f folder) {
	f.write("a.cfg", "an earlier and longer text")
	f.write("a.cfg", "a\r\nb\x00\xe9")
	f.wantText(f.name("a.cfg"), 0, "a\r\nb\x00\xe9")
	f.wantText(f.name("a.cfg"), 3, "b\x00\xe9")
	f.wantText(f.name("a.cfg"), 6, "")
	f.wantText(f.name("a.cfg"), 99, "")
	f.must(gamefs.WriteFile(f.Context(), f.fsys, gamefs.At(f.dir+"/a.cfg"), []byte("by path"), gamefs.WriteOptions{}))
	f.wantText(gamefs.At(f.dir+"/a.cfg"), 0, "by path")
	_, err := gamefs.ReadFile(f.Context(), f.fsys, f.name("a.cfg"), 6)
	f.wantError("ReadFile", err, gamefs.ErrTooLarge)
	f.write("a.cfg", "")
	f.wantText(f.name("a.cfg"), 0, "")
}

func makesFolders(f folder) {
	inNewRoot := gamefs.Name{Root: f.dir + "/new", Rel: "deep/er/a.cfg"}
	f.must(gamefs.WriteFile(f.Context(), f.fsys, inNewRoot, []byte("a"), gamefs.WriteOptions{}))
	f.wantText(f.name("new/deep/er/a.cfg"), 0, "a")

	lost := gamefs.Name{Root: f.dir + "/lost/cfg", Rel: "a.cfg"}
	f.wantError("Write", gamefs.WriteFile(f.Context(), f.fsys, lost, nil, gamefs.WriteOptions{}), fs.ErrNotExist)
	f.wantListing(".", "new")
}

func lists(f folder) {
	f.write("b.cfg", "four")
	f.write("a/c.cfg", "")
	f.write(".hidden", "")
	f.write(gamefs.TempName(), "")
	infos := f.wantListing(".", ".hidden", "a", "b.cfg")
	stat, err := f.fsys.Stat(f.Context(), f.name("b.cfg"))
	f.must(err)
	for _, file := range []fs.FileInfo{infos[2], stat} {
		if file.Name() != "b.cfg" || !file.Mode().IsRegular() || file.Size() != 4 || file.ModTime().IsZero() {
			f.Errorf("b.cfg is described as %s", fs.FormatFileInfo(file))
		}
	}
	if root, err := f.fsys.Stat(f.Context(), gamefs.At(f.dir)); err != nil || !root.IsDir() || !infos[1].IsDir() {
		f.Errorf("a folder is not described as one (error: %v)", err)
	}
}

// eachCall calls every method that needs its name to exist.
func (f folder) eachCall(ctx context.Context, name gamefs.Name) map[string]error {
	_, stat := f.fsys.Stat(ctx, name)
	_, list := f.fsys.List(ctx, name)
	_, open := gamefs.ReadFile(ctx, f.fsys, name, 1)
	return map[string]error{"Stat": stat, "List": list, "Open": open, "Rename": f.fsys.Rename(ctx, name, "other"), "Remove": f.fsys.Remove(ctx, name)}
}

func reportsMissing(f folder) {
	for _, name := range []gamefs.Name{f.name("none"), f.name("no/ne"), gamefs.At(f.dir + "/none"), {Root: f.dir + "/no", Rel: "ne"}} {
		for call, err := range f.eachCall(f.Context(), name) {
			f.wantError(call+" "+name.String(), err, fs.ErrNotExist)
		}
	}
}

func refusesWrongKinds(f folder) {
	f.write("folder/file", "text")
	_, err := f.fsys.Open(f.Context(), f.name("folder"), 0)
	f.wantError("Open", err, gamefs.ErrFolder)
	_, err = f.fsys.List(f.Context(), f.name("folder/file"))
	f.wantError("List", err, gamefs.ErrNotFolder)
	if gamefs.WriteFile(f.Context(), f.fsys, f.name("folder"), nil, gamefs.WriteOptions{}) == nil {
		f.Error("a folder was written over")
	}
	f.wantText(f.name("folder/file"), 0, "text")
}

func keepsEarlierVersion(f folder) {
	f.write("a.cfg", "earlier")
	cut := errors.New("cut off")
	content := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(cut))
	f.wantError("Write", f.fsys.Write(f.Context(), f.name("a.cfg"), content, gamefs.WriteOptions{}), cut)
	f.wantText(f.name("a.cfg"), 0, "earlier")
}

func neverHalfWritten(f folder) {
	versions := []string{strings.Repeat("a", 200_000), strings.Repeat("b", 100_000)}
	f.write("a.cfg", versions[0])
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for i := range 20 {
			if err := gamefs.WriteFile(f.Context(), f.fsys, f.name("a.cfg"), []byte(versions[i%2]), gamefs.WriteOptions{Unsynced: true}); err != nil {
				f.Error(err)
			}
		}
	})
	for range 40 {
		if data, err := gamefs.ReadFile(f.Context(), f.fsys, f.name("a.cfg"), 1<<20); err != nil || !slices.Contains(versions, string(data)) {
			f.Errorf("read %d bytes of no one version (error: %v)", len(data), err)
		}
	}
}

func renames(f folder) {
	f.write("sub/a", "moved")
	f.write("sub/b", "replaced")
	f.must(f.fsys.Rename(f.Context(), f.name("sub/a"), "b"))
	f.wantListing("sub", "b")
	f.wantText(f.name("sub/b"), 0, "moved")
}

func removes(f folder) {
	f.write("sub/a", "")
	if f.fsys.Remove(f.Context(), f.name("sub")) == nil {
		f.Error("a folder was removed with its file")
	}
	f.must(f.fsys.Remove(f.Context(), f.name("sub/a")))
	f.wantListing("sub")
	f.must(f.fsys.Remove(f.Context(), f.name("sub")))
	f.wantListing(".")
}

func tidies(f folder) {
	const leftover = "sub/.sourcemod-mcp-tmp-of-a-dead-process"
	own := "sub/" + gamefs.TempName()
	for _, rel := range []string{leftover, own, "sub/.other"} {
		f.write(rel, "kept")
	}
	f.must(f.fsys.Tidy(f.Context(), f.dir))
	f.must(f.fsys.Tidy(f.Context(), f.dir+"/none"))
	_, err := f.fsys.Stat(f.Context(), f.name(leftover))
	f.wantError("Stat", err, fs.ErrNotExist)
	f.wantText(f.name(own), 0, "kept")
	f.wantText(f.name("sub/.other"), 0, "kept")
}

func follows(f folder) {
	f.write("sub/a", "")
	got, err := f.fsys.Follow(f.Context(), f.dir+"/sub/a", f.dir+"/not/there", f.dir)
	if want := []gamefs.Target{{Path: f.dir + "/sub/a"}, {Path: f.dir + "/not/there"}, {Path: f.dir}}; err != nil || !slices.Equal(got, want) {
		f.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func keepsNames(f folder) {
	const name = "-[TF2] Café  hats; v2 #1.smx"
	f.write("my plugins/"+name, "build")
	f.wantListing("my plugins", name)
	f.wantText(f.name("my plugins/"+name), 0, "build")
}

func obeysContext(f folder) {
	f.write("a", "a")
	ended, cancel := context.WithCancel(f.Context())
	cancel()
	calls := f.eachCall(ended, f.name("a"))
	_, calls["Follow"] = f.fsys.Follow(ended, f.dir)
	calls["Write"] = gamefs.WriteFile(ended, f.fsys, gamefs.Name{Root: f.dir + "/new", Rel: "b"}, nil, gamefs.WriteOptions{})
	calls["Tidy"] = f.fsys.Tidy(ended, f.dir)
	for call, err := range calls {
		f.wantError(call, err, context.Canceled)
	}
	f.wantListing(".", "a")
}
