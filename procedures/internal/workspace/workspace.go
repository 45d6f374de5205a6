package workspace

import (
	"context"
	"slices"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/ledger"
)

// Options configure a [Workspace]. All but Layout are optional.
type Options struct {
	Layout
	// Private are absolute local files and folders that stay out of reach even under a root.
	Private []string
	// SecretNames are the base names of files that stay out of reach under any root.
	SecretNames []string
	// Programs returns the absolute paths of what this process runs, which may be read but not changed.
	Programs func() []string

	History *history.Log
	// StateDir is private to this server, and outlives the process. Without it, a crash can leave half a change.
	StateDir string
}

// A Workspace is the set of roots of one game server.
type Workspace struct {
	opts       Options
	folders    []Folder
	ledger     ledger.Ledger[wayBack]
	lone       loneWrites
	unfinished unfinished
	wide       *Workspace   // the roots of packages; nil in that workspace itself
	spooling   sync.RWMutex // read-locked while a change spools files that the ledger does not name yet
}

// New returns a workspace. It touches no file, and the folders need not exist yet.
func New(opts Options) *Workspace {
	w := &Workspace{opts: opts, folders: opts.folders(), ledger: ledger.Ledger[wayBack](opts.StateDir)}
	w.lone.journal.Path = opts.StateDir + ".journal"
	w.wide = w.forPackages()
	return w
}

// Folders lists the roots that are configured.
func (w *Workspace) Folders() []Folder { return w.folders }

// Dir returns the folder of a root, or "" if it is not configured.
func (w *Workspace) Dir(root Root) string {
	if f := w.folder(root); f != nil {
		return f.abs(".")
	}
	return ""
}

func (w *Workspace) folder(root Root) *Folder {
	if i := slices.IndexFunc(w.folders, func(f Folder) bool { return f.Root == root }); i >= 0 {
		return &w.folders[i]
	}
	return nil
}

// Tidy removes the temporary files of processes that died while writing. The
// large roots that it passes over are tidied when such a change is settled.
func (w *Workspace) Tidy(ctx context.Context) {
	for _, f := range w.folders {
		if !f.ReadOnly && !f.Checkout && f.only == nil {
			_ = f.fsys.Tidy(ctx, f.dir) // the next start tries again
		}
	}
}
