package workspace

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (w *Workspace) outside(name string) error {
	var roots []string
	for _, root := range w.Roots() {
		roots = append(roots, w.Dir(root))
	}
	return router.Errorf(router.Forbidden, "%s leads outside the allowed roots: %s", name, strings.Join(roots, ", "))
}

// explain turns an error of the file system into one that a user can act on.
// The result still matches [fs.ErrNotExist] and its kin.
func (p Path) explain(verb string, err error) error {
	if _, coded := errors.AsType[*router.Error](err); coded || err == nil {
		return err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return &router.Error{Code: router.NotFound, Message: p.Abs + " does not exist", Cause: err}
	}
	reason := err
	for errors.Unwrap(reason) != nil {
		reason = errors.Unwrap(reason)
	}
	return &router.Error{Code: router.PreconditionFailed, Message: "cannot " + verb + " " + p.Abs + ": " + reason.Error(), Cause: err}
}

// Missing returns the error for a file that is needed and does not exist. It
// matches [fs.ErrNotExist].
func (p Path) Missing() error {
	message := p.Abs + " does not exist"
	if meant, found := p.namesake(); found {
		message += "; did you mean " + meant.Abs + "?"
	}
	return &router.Error{Code: router.NotFound, Message: message, Cause: fs.ErrNotExist}
}

// namesake finds the file that p would name had it started at another root, or
// at the game's folder.
func (p Path) namesake() (Path, bool) {
	name := strings.TrimPrefix(p.Rel(), "addons/sourcemod/")
	for _, root := range p.workspace.Roots() {
		other, err := p.workspace.Resolve(root, strings.TrimPrefix(name, string(root)+"/"))
		if err != nil {
			continue
		}
		if info, err := other.Stat(); err == nil && !info.IsDir() {
			return other, true
		}
	}
	return Path{}, false
}
