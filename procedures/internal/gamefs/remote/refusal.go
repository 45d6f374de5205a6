package remote

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
)

var errRefusedPassword = fmt.Errorf("%w. It is not tried again, since hosts ban an address for that: "+
	"correct remote.password or SM_REMOTE_PASSWORD and restart, or run `sourcemod-mcp doctor --retry-password`", ErrPassword)

// A refusal remembers a password that the host turned down.
type refusal struct {
	file    string // tells other processes; may be empty
	unsaved atomic.Bool
}

// markOf tells one password from another, and is too short to find the password from.
func markOf(opts Options) string {
	sum := sha256.Sum256([]byte(opts.Login() + "\n" + opts.Password))
	return fmt.Sprintf("%x", sum[:2])
}

func (r *refusal) holds(opts Options) bool {
	noted, _ := os.ReadFile(r.file) // with no file, nothing was refused
	return r.unsaved.Load() || string(noted) == markOf(opts)
}

func (r *refusal) note(opts Options) {
	r.unsaved.Store(r.file == "" || os.MkdirAll(filepath.Dir(r.file), 0o700) != nil || os.WriteFile(r.file, []byte(markOf(opts)), 0o600) != nil)
}

// RetrySignIn allows one more attempt with credentials that were refused.
func (f *FS) RetrySignIn() {
	f.refusal.unsaved.Store(false)
	_ = os.Remove(f.refusal.file) // there may be none
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.current != nil && f.current.err != nil {
		f.current = nil
	}
}
