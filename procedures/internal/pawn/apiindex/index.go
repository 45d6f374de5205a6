// Package apiindex searches what a game server's SourcePawn includes declare,
// and what the sources of its plugins define.
//
// Includes are indexed at the first search, and again when they change. Both sides of an #if are
// indexed. Plugins' own names are searched only if no include declares exactly the name asked for,
// and a single word is looked for in doc comments only if no name fits.
package apiindex

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// coreInclude is the one that every plugin has.
const coreInclude = "sourcemod"

const readsAtOnce = 64

// Index holds the symbols of one server. Each use looks at the folders, and
// parses only the files that changed.
type Index struct {
	folders func() []Folder
	files   *workspace.Workspace

	mu                           sync.Mutex
	server, checkouts, scripting shelf
}

// New returns an index of the server's includes, which folders names, and of
// the sources under the roots of files. It reads nothing until it is used.
func New(folders func() []Folder, files *workspace.Workspace) *Index {
	return &Index{folders: folders, files: files}
}

// serverAPI returns the entries of the server's includes as they are now. The caller holds x.mu.
func (x *Index) serverAPI(ctx context.Context) []entry {
	x.server.refresh(includesIn(ctx, x.folders()))
	return x.server.api
}

// wholeAPI adds the includes of the checkouts, whose copy of a declaration wins.
func (x *Index) wholeAPI(ctx context.Context) []entry {
	var roots []workspace.Root
	for _, folder := range x.files.Folders() {
		if folder.Checkout {
			roots = append(roots, folder.Root)
		}
	}
	if x.checkouts.refresh(sourcesIn(ctx, x.files, roots...)); len(x.checkouts.api) == 0 {
		return x.serverAPI(ctx)
	}
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(slices.Concat(x.checkouts.api, x.serverAPI(ctx)), func(e entry) bool {
		declaration := [2]string{e.Name, e.Signature}
		repeated := seen[declaration]
		seen[declaration] = true
		return repeated
	})
}

// definitions returns what the plugins' own files define. It follows [Index.wholeAPI].
func (x *Index) definitions(ctx context.Context) []entry {
	x.scripting.refresh(sourcesIn(ctx, x.files, workspace.Scripting))
	return slices.Concat(x.checkouts.own, x.scripting.api, x.scripting.own)
}

// A shelf is the parsed files of some folders.
type shelf struct {
	files    map[string]*file // by path
	api, own []entry          // of the includes, and of the other files
}

type file struct {
	unit
	include  string
	path     string
	size     int64
	modified time.Time
	read     time.Time
}

func (s *shelf) refresh(sources []source) {
	var p parser
	files := map[string]*file{}
	var parsing sync.Mutex
	var reading errgroup.Group // so that the round trips to a remote server overlap
	reading.SetLimit(readsAtOnce)
	for _, src := range sources {
		f := &file{include: src.include, path: src.path, size: src.info.Size(), modified: src.info.ModTime(), read: time.Now()}
		if known := s.files[f.path]; known != nil && known.stillDescribes(f) {
			parsing.Lock()
			files[f.path] = known
			parsing.Unlock()
			continue
		}
		reading.Go(func() error {
			text, err := src.read()
			parsing.Lock()
			defer parsing.Unlock()
			if err == nil {
				p.everything = f.include == ""
				f.unit, files[f.path] = p.parse(string(text)), f
			}
			return nil
		})
	}
	_ = reading.Wait() // what cannot be read is passed over
	if !maps.Equal(files, s.files) {
		s.files = files
		s.api, s.own = entriesOf(files)
	}
}

// stillDescribes distrusts a file that was read just after a write, as a second
// write within one tick of the file system's clock would not show.
func (f *file) stillDescribes(now *file) bool {
	clockTick := max(20*time.Millisecond, gamefs.Tick(f.modified))
	return f.size == now.size && f.modified.Equal(now.modified) && f.read.Sub(f.modified).Abs() > clockTick
}

func entriesOf(byPath map[string]*file) (api, own []entry) {
	files := slices.SortedFunc(maps.Values(byPath), func(a, b *file) int { return cmp.Or(cmp.Compare(a.include, b.include), cmp.Compare(a.path, b.path)) })
	includes := map[string]*file{}
	for _, f := range files {
		includes[f.include] = f
	}
	core := map[string]bool{}
	reach(includes, coreInclude, core)

	for _, f := range files {
		include, entries := coreInclude, &api
		if f.include == "" {
			include, entries = "", &own
		} else if !core[f.include] {
			include = umbrella(includes, f.include)
		}
		for i := range f.symbols {
			symbol := &f.symbols[i]
			symbol.Include, symbol.File = include, f.path
			*entries = append(*entries, newEntry(symbol))
		}
	}
	return api, own
}

// reach marks name and all that it includes.
func reach(files map[string]*file, name string, reached map[string]bool) {
	if reached[name] || files[name] == nil {
		return
	}
	reached[name] = true
	for _, included := range files[name].includes {
		reach(files, included.Name, reached)
		reach(files, path.Join(path.Dir(name), included.Name), reached)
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
