package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// An Entry is one file or folder in a listing.
type Entry struct {
	Name string // in the folder that was listed; for a link, Path and Info describe its target
	Path Path
	Info fs.FileInfo
}

// A Listing is what a folder holds, but for what no tool may see: private files,
// and a checkout's hidden ones.
type Listing struct {
	Entries []Entry // by name
	// Unreachable says of each link that cannot be followed why not.
	Unreachable []error
	// Withheld counts what is hidden, or is in the game's folder but under no root.
	Withheld int
}

// Gaps says what Entries lacks, as [Gaps.Named] does.
func (l Listing) Gaps() []string {
	var gaps Gaps
	gaps.Add(l.Unreachable...)
	if l.Withheld > 0 {
		gaps.Add(fmt.Errorf("entries that are hidden or under no root: %d", l.Withheld))
	}
	return gaps.Named()
}

// List returns what the folder holds.
func (p Path) List(ctx context.Context) (listing Listing, err error) {
	infos, err := p.folder.fsys.List(ctx, p.name)
	if err != nil {
		return Listing{}, explain("list", p.Abs, err)
	}
	private := p.view.privateFiles(ctx)
	for _, info := range infos {
		entry := Entry{Name: info.Name(), Info: info}
		child := p.name.Child(entry.Name).String()
		if entry.Path, err = p.view.place(entry.Name, child); err != nil || private.has(info) {
			if !private.has(info) && !p.view.isPrivate(child) {
				listing.Withheld++
			}
			continue
		}
		if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // a junction on Windows is irregular
			if entry, err = entry.followed(ctx); err != nil {
				listing.Unreachable = append(listing.Unreachable, err)
				continue
			}
		}
		listing.Entries = append(listing.Entries, entry)
	}
	return listing, ctx.Err()
}

func (link Entry) followed(ctx context.Context) (target Entry, err error) {
	at := link.Path
	target.Name = link.Name
	if target.Path, err = at.view.workspace.locate(ctx, at.folder.fsys, at.Abs, gamefs.Join(at.folder.dir, at.Rel())); err != nil {
		return Entry{}, err
	}
	target.Info, err = target.Path.Stat(ctx)
	return target, err
}

// Files yields each regular file at or below the given paths once, in order of
// name, and an error for each thing that it could not look into. It passes over
// hidden folders such as .git.
func Files(ctx context.Context, paths ...Path) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		w := walk{yield: yield, seen: map[string]bool{}}
		for _, p := range paths {
			info, err := p.Stat(ctx)
			if err != nil && !yield(Entry{Path: p}, err) || err == nil && !w.visit(ctx, Entry{p.Base(), p, info}) {
				return
			}
		}
	}
}

type walk struct {
	yield func(Entry, error) bool
	seen  map[string]bool // links can form a cycle, and roots can nest
}

func (w walk) visit(ctx context.Context, at Entry) (more bool) {
	if w.seen[at.Path.Abs] {
		return true
	}
	w.seen[at.Path.Abs] = true
	if !at.Info.IsDir() {
		return !at.Info.Mode().IsRegular() || w.yield(at, nil)
	}
	listing, err := at.Path.List(ctx)
	if err != nil {
		return w.yield(at, err) && ctx.Err() == nil
	}
	for _, err := range listing.Unreachable {
		if !w.yield(at, err) {
			return false
		}
	}
	for _, entry := range listing.Entries {
		hidden := entry.Info.IsDir() && strings.HasPrefix(entry.Name, ".")
		if !hidden && !w.visit(ctx, entry) {
			return false
		}
	}
	return true
}
