package packages

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/packages/archive"
)

func FuzzSplitName(f *testing.F) {
	for _, seed := range []string{"shop-1.2.3.tar.gz", "Hats_v3 (1).ZIP", "sourcemod-1.12.0-git7246-linux.tgz", "tf2attributes.smx"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		name, version := splitName(file)
		if _, rest, found := strings.Cut(file, name); !found || !strings.Contains(rest, version) {
			t.Errorf("%q is %q in the version %q", file, name, version)
		}
	})
}

func FuzzLayout(f *testing.F) {
	f.Add("shop-1.0/addons/SourceMod/Plugins/shop.smx\nshop-1.0/cfg/shop.cfg\nshop-1.0/README.md")
	f.Add("sourcemod/plugins/a.smx\nsound/a.wav\na.phrases.txt")
	f.Fuzz(func(t *testing.T, listing string) {
		var files []archive.File
		for name := range strings.SplitSeq(listing, "\n") {
			if fs.ValidPath(name) && name != "." { // an archive yields no other
				files = append(files, archive.File{Name: name})
			}
		}
		top, err := findTop(files)
		for _, file := range files {
			to := place(top, file.Name)
			if first, _, _ := strings.Cut(to, "/"); err == nil && to != "" && (!fs.ValidPath(to) || !isGameFolder(first+"/") || path.Base(to) != path.Base(file.Name)) {
				t.Errorf("under %q, %q goes to %q", top, file.Name, to)
			}
		}
	})
}
