// Package apiindex searches what a game server's SourcePawn includes declare.
package apiindex

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// maxFileBytes is many times the largest known include. A larger file is not indexed.
const maxFileBytes = 8 << 20

// coreInclude is the one that every plugin has.
const coreInclude = "sourcemod"

// Index holds the symbols of a set of include folders. Each use looks at the
// folders, and parses only the files that changed.
type Index struct {
	dirs func() []string

	mu      sync.Mutex
	files   map[string]*file // by the name that #include takes
	entries []entry
}

type file struct {
	unit
	path     string
	size     int64
	modified time.Time
	read     time.Time
}

// New returns an index of the folders that dirs names, of which the first with
// a given include wins. It reads nothing until it is used.
func New(dirs func() []string) *Index { return &Index{dirs: dirs} }

// current returns the entries of the includes as they are now. The caller holds x.mu.
func (x *Index) current() []entry {
	files := map[string]*file{}
	for _, dir := range slices.Compact(x.dirs()) {
		x.scan(dir, files)
	}
	if !maps.Equal(files, x.files) {
		x.files, x.entries = files, entriesOf(files)
	}
	return x.entries
}

// scan passes over what cannot be read, and over links that leave dir.
func (x *Index) scan(dir string, files map[string]*file) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	var p parser
	_ = fs.WalkDir(root.FS(), ".", func(rel string, _ fs.DirEntry, _ error) error {
		name, isInclude := strings.CutSuffix(rel, ".inc")
		if isInclude && files[name] == nil {
			if f := load(root, rel, x.files[name], &p); f != nil {
				files[name] = f
			}
		}
		return nil
	})
}

func load(root *os.Root, rel string, known *file, p *parser) *file {
	info, err := root.Stat(rel)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil
	}
	f := &file{path: filepath.Join(root.Name(), rel), size: info.Size(), modified: info.ModTime(), read: time.Now()}
	if known != nil && known.stillDescribes(f) {
		return known
	}
	text, err := root.ReadFile(rel)
	if err != nil {
		return nil
	}
	f.unit = p.parse(string(text))
	return f
}

// stillDescribes distrusts a file that was read just after a write, as a second
// write within one tick of the file system's clock would not show.
func (f *file) stillDescribes(now *file) bool {
	const clockTick = 20 * time.Millisecond
	return f.path == now.path && f.size == now.size && f.modified.Equal(now.modified) && f.read.Sub(f.modified).Abs() > clockTick
}

func entriesOf(files map[string]*file) []entry {
	core := map[string]bool{}
	reach(files, coreInclude, core)

	count := 0
	for _, f := range files {
		count += len(f.symbols)
	}
	entries := make([]entry, 0, count)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		include := coreInclude
		if !core[name] {
			include = umbrella(files, name)
		}
		for i := range files[name].symbols {
			symbol := &files[name].symbols[i]
			symbol.Include, symbol.File = include, files[name].path
			entries = append(entries, newEntry(symbol))
		}
	}
	return entries
}

// reach marks name and all that it includes.
func reach(files map[string]*file, name string, reached map[string]bool) {
	if reached[name] || files[name] == nil {
		return
	}
	reached[name] = true
	for _, included := range files[name].includes {
		reach(files, included, reached)
		reach(files, path.Join(path.Dir(name), included), reached)
	}
}

// umbrella returns the include that name is a part of, as sdktools_sound is of
// sdktools and smlib/clients of smlib. A part seldom compiles alone.
func umbrella(files map[string]*file, name string) string {
	for i, c := range name {
		if c != '_' && c != '/' {
			continue
		}
		parts := map[string]bool{}
		if reach(files, name[:i], parts); parts[name] {
			return name[:i]
		}
	}
	return name
}
