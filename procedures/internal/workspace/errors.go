package workspace

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (w *Workspace) outside(name string) error {
	var roots []string
	for _, f := range w.folders {
		if f.only == nil {
			roots = append(roots, f.abs("."))
		} else {
			roots = append(roots, f.abs("{"+strings.Join(slices.Sorted(maps.Keys(f.only)), ",")+"}"))
		}
	}
	return router.Errorf(router.Forbidden, "%s leads outside the allowed roots: %s. To work in another local folder, such as a plugin's checkout, add it to workspaces in the config",
		name, strings.Join(roots, ", "))
}

func private(name string) error {
	return router.Errorf(router.Forbidden, "%s is private: no tool reads or writes the config file, dataDir or the link's tokens", name)
}

// explain turns an error of the file system into one that a user can act on.
// The result still matches [fs.ErrNotExist] and its kin.
func explain(verb, abs string, err error) error {
	if _, coded := errors.AsType[*router.Error](err); coded || err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &router.Error{Code: router.NotFound, Message: abs + " does not exist", Cause: err}
	case errors.Is(err, gamefs.ErrFolder):
		return &router.Error{Code: router.BadRequest, Message: abs + " is a folder, not a file", Cause: err}
	case errors.Is(err, gamefs.ErrNotFolder):
		return &router.Error{Code: router.BadRequest, Message: abs + " is a file, not a folder", Cause: err}
	case errors.Is(err, gamefs.ErrIrregular):
		return &router.Error{Code: router.BadRequest, Message: abs + " is not a regular file", Cause: err}
	}
	reason := err
	for errors.Unwrap(reason) != nil {
		reason = errors.Unwrap(reason)
	}
	return &router.Error{Code: router.PreconditionFailed, Message: "cannot " + verb + " " + abs + ": " + reason.Error(), Cause: err}
}

func (p Path) tooLarge(limit int) error {
	return router.Errorf(router.PayloadTooLarge, "%s is too large: the limit is %d MiB (%d bytes)", p.Abs, limit>>20, limit)
}

// Missing returns the error for a file that is needed and does not exist. It
// matches [fs.ErrNotExist].
func (p Path) Missing(ctx context.Context) error {
	message := p.Abs + " does not exist"
	if meant, found := p.Namesake(ctx); found {
		message += "; did you mean " + meant.Abs + "?"
	}
	return &router.Error{Code: router.NotFound, Message: message, Cause: fs.ErrNotExist}
}

// Namesake finds the file that p would name had it started at another root.
func (p Path) Namesake(ctx context.Context) (Path, bool) {
	w := p.view.workspace
	has, ctx := make([]bool, len(w.folders)), gamefs.Remembering(ctx)
	var looking sync.WaitGroup
	for i := range w.folders {
		looking.Go(func() {
			has[i] = &w.folders[i] != p.folder && w.folders[i].offers(p.Rel()) && w.folders[i].has(ctx, p.Rel())
		})
	}
	looking.Wait()
	for i := range w.folders {
		f := &w.folders[i]
		if !has[i] {
			continue
		}
		if other, err := w.locate(ctx, f.fsys, p.Rel(), gamefs.Join(f.dir, p.Rel())); err == nil {
			return other, true
		}
	}
	return Path{}, false
}
