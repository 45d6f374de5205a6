package remote

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

const (
	// maxLinks is how many links one path may go through, as on Linux.
	maxLinks = 40
	// plainTime is how long a path that was no link is taken to be none.
	plainTime = time.Minute
)

var errLeavesRoot = errors.New("a link on the way leads out of its folder")

// plainPaths are those lately seen not to be links. They spare a round trip for
// each path that is checked. The part of a name below its root is looked at anew
// whenever the file is used, so a new link still cannot lead out.
type plainPaths struct {
	mu    sync.Mutex
	until time.Time
	paths map[string]bool
}

func (p *plainPaths) has(abs string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	plain, seen := p.paths[abs]
	return (plain || !seen && p.paths[path.Dir(abs)+"/"]) && time.Now().Before(p.until)
}

func (p *plainPaths) set(abs string, plain bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Now().After(p.until) {
		p.paths, p.until = map[string]bool{}, time.Now().Add(plainTime)
	}
	p.paths[abs] = plain
}

// setAllIn stands for every name in a folder that has not been looked at by itself.
func (p *plainPaths) setAllIn(dir string, plain bool) { p.set(dir+"/", plain) }

func isLink(info fs.FileInfo) bool { return info.Mode()&fs.ModeSymlink != 0 }

// Follow implements [gamefs.FS].
func (f *FS) Follow(ctx context.Context, paths ...string) ([]gamefs.Target, error) {
	ctx = gamefs.Remembering(ctx)
	targets := make([]gamefs.Target, len(paths))
	var group errgroup.Group
	for i, abs := range paths {
		group.Go(func() (err error) {
			targets[i], err = (&trail{fs: f, doubted: func(string) bool { return false }}).follow(ctx, path.Clean(abs))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return targets, ctx.Err()
}

// locate returns the path, with no link in it, that name leads to.
func (f *FS) locate(ctx context.Context, name gamefs.Name) (string, error) {
	abs, root := path.Join(name.Root, name.Rel), path.Clean(name.Root)
	t := trail{fs: f, doubted: func(step string) bool {
		_, aboveRoot := gamefs.Below(step, root)
		return !aboveRoot || step == abs
	}}
	target, err := t.follow(ctx, abs)
	switch {
	case err != nil:
		return "", err
	case target.Broken:
		return "", fs.ErrNotExist
	case name.IsRoot():
		return target.Path, nil
	}
	realRoot, err := t.follow(ctx, root)
	if _, inside := gamefs.Below(realRoot.Path, target.Path); err == nil && !inside {
		err = errLeavesRoot
	}
	return target.Path, err
}

// locateItself is [FS.locate] but for a link at the end of name, which it does not follow.
func (f *FS) locateItself(ctx context.Context, name gamefs.Name) (abs string, info fs.FileInfo, err error) {
	abs = path.Join(name.Root, name.Rel)
	folder := gamefs.Name{Root: name.Root, Rel: path.Dir(name.Rel)}
	if name.IsRoot() {
		folder = gamefs.At(path.Dir(abs))
	}
	var alongside sync.WaitGroup // with no link on the way, this is the answer needed below
	alongside.Go(func() { _, _ = f.lstat(ctx, abs) })
	dir, err := f.locate(ctx, folder)
	if alongside.Wait(); err != nil {
		return "", nil, err
	}
	abs = path.Join(dir, path.Base(abs))
	info, err = f.lstat(ctx, abs)
	return abs, info, err
}

// A trail follows the links in one path.
type trail struct {
	fs      *FS
	doubted func(step string) bool // it is looked at even if it was lately no link
	links   int
}

func (t *trail) follow(ctx context.Context, abs string) (gamefs.Target, error) {
	step, link, err := t.firstLink(ctx, abs)
	if err != nil || link == nil {
		return gamefs.Target{Path: abs}, err
	}
	dest, err := t.cross(ctx, step, link)
	switch {
	case err != nil && isAnswer(err):
		return gamefs.Target{Path: abs, IsLink: step == abs, Broken: true}, nil
	case err != nil || step == abs:
		return gamefs.Target{Path: dest, IsLink: true}, err
	}
	return t.follow(ctx, path.Join(dest, abs[len(step):]))
}

// firstLink asks about all the folders on the way at once.
func (t *trail) firstLink(ctx context.Context, abs string) (step string, link fs.FileInfo, _ error) {
	var steps []string
	for step := abs; step != path.Dir(step); step = path.Dir(step) {
		if t.doubted(step) || !t.fs.plain.has(step) {
			steps = append(steps, step)
		}
	}
	slices.Reverse(steps)
	infos, errs := make([]fs.FileInfo, len(steps)), make([]error, len(steps))
	var asking sync.WaitGroup
	for i, step := range steps {
		asking.Go(func() { infos[i], errs[i] = t.fs.lstat(ctx, step) })
	}
	asking.Wait()
	for i, step := range steps {
		if !isAnswer(errs[i]) {
			return "", nil, errs[i]
		}
		found := errs[i] == nil && isLink(infos[i])
		if t.fs.plain.set(step, !found); found {
			return step, infos[i], nil
		}
	}
	return "", nil, nil
}

// cross returns where a link leads. One that the host will not explain leads nowhere.
func (t *trail) cross(ctx context.Context, abs string, link fs.FileInfo) (string, error) {
	if t.links++; t.links > maxLinks {
		return "", fs.ErrNotExist
	}
	text, err := gamefs.Recall(ctx, question{t.fs, "link", abs}, func() (string, error) {
		return ask(ctx, t.fs, func(c Conn) (string, error) { return c.ReadLink(abs, link) })
	})
	if err != nil {
		return "", err
	}
	if !strings.HasPrefix(text, "/") {
		text = path.Join(path.Dir(abs), text)
	}
	target, err := t.follow(ctx, path.Clean(text))
	if err != nil {
		return "", err
	} else if target.Broken {
		return "", fs.ErrNotExist
	}
	_, err = t.fs.lstat(ctx, target.Path)
	return target.Path, err
}
