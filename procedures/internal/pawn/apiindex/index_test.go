package apiindex

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func indexOf(dirs ...string) *Index {
	var folders []Folder
	for _, dir := range dirs {
		folders = append(folders, Folder{local.Disk{}, dir})
	}
	return New(func() []Folder { return folders }, workspace.New(workspace.Options{}))
}

func names(r Results) (found []string) {
	for _, symbol := range r.Symbols {
		found = append(found, symbol.Name)
	}
	return found
}

func TestIndexFollowsTheFolder(t *testing.T) {
	dir := t.TempDir()
	index := indexOf(dir, filepath.Join(dir, "missing"))
	expect := func(want ...string) {
		t.Helper()
		if got := names(index.Search(t.Context(), "Shop", "", 10)); !slices.Equal(got, want) {
			t.Errorf("found %q, want %q", got, want)
		}
	}
	expect()
	write(t, dir, "shop.inc", "native void Shop_Buy();")
	expect("Shop_Buy")
	write(t, dir, "shop.inc", "native void Shop_Pay();")
	expect("Shop_Pay")
	if err := os.Remove(filepath.Join(dir, "shop.inc")); err != nil {
		t.Fatal(err)
	}
	expect()
}

func TestUnchangedFilesAreNotParsedAgain(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "shop.inc", "native void Shop_Buy();")
	if err := os.Chtimes(filepath.Join(dir, "shop.inc"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	index := indexOf(dir)
	if first, second := index.serverAPI(t.Context()), index.serverAPI(t.Context()); &first[0] != &second[0] {
		t.Error("the index was built twice")
	}
}

func TestIncludeToName(t *testing.T) {
	dir, later := t.TempDir(), t.TempDir()
	write(t, dir, "sourcemod.inc", "#include <core>")
	write(t, dir, "core.inc", "#include <sourcemod>\nnative void InCore();")
	write(t, dir, "lib.inc", "#include <lib/part>\n#include <other>")
	write(t, dir, "lib/part.inc", "native void InPart();")
	write(t, dir, "lib_extras.inc", "#include <lib>\nnative void InExtras();")
	write(t, dir, "other.inc", "native void InOther();")
	write(t, later, "other.inc", "native void InShadowed();")

	want := map[string]string{"InCore": "sourcemod", "InPart": "lib", "InExtras": "lib_extras", "InOther": "other"}
	entries := indexOf(dir, later).serverAPI(t.Context())
	for _, e := range entries {
		if e.Include != want[e.Name] {
			t.Errorf("%s is in <%s>, want <%s>", e.Name, e.Include, want[e.Name])
		}
	}
	if len(entries) != len(want) {
		t.Errorf("indexed %d symbols, want %d", len(entries), len(want))
	}
}

func TestLinkOutOfTheFolderIsNotIndexed(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	write(t, outside, "secret", "#define SECRET 1")
	gamefstest.Link(t, filepath.Join(outside, "secret"), filepath.Join(dir, "link.inc"))
	if got := indexOf(dir).Search(t.Context(), "SECRET", "", 10); got.Indexed != 0 {
		t.Errorf("indexed %+v", got)
	}
}

func TestSearchNarrowsAndSaysWhenThereIsMore(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "shop.inc", "#pragma deprecated\nnative void Shop_Old();\nnative void Shop_Newer();\nforward void Shop_OnSale();")
	index := indexOf(dir)
	if got := index.Search(t.Context(), "shop", "native", 1); !slices.Equal(names(got), []string{"Shop_Newer"}) || !got.More {
		t.Errorf("one native: %+v", got)
	}
	if got := index.Search(t.Context(), "shop", "forward", 1); !slices.Equal(names(got), []string{"Shop_OnSale"}) || got.More {
		t.Errorf("the forward: %+v", got)
	}
}
