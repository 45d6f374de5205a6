package workspace

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A spooled content is in a private local file, and is streamed from there, so it may be of any size.
type spooled struct {
	File    string
	Version string
	Size    int64
}

// Spool copies from into a new local file, and returns that as a content. The
// file must stay until the change that uses it is made. An error of from is returned as it is.
func Spool(ctx context.Context, file string, from io.Reader) (*Content, error) {
	return spool(ctx, file, from, false)
}

func spool(ctx context.Context, name string, from io.Reader, synced bool) (*Content, error) {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return nil, cannotSpool(err)
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, cannotSpool(err)
	}
	version, size, err := copyStamped(spoolWriter{ctx, file}, from)
	if err == nil && synced {
		err = cannotSpool(file.Sync())
	}
	return &Content{Spooled: &spooled{name, version, size}}, cmp.Or(err, cannotSpool(file.Close()))
}

// A spoolWriter makes its errors known from those of the reader, and stops a long copy when ctx ends.
type spoolWriter struct {
	ctx  context.Context
	file *os.File
}

func (w spoolWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, cmp.Or(w.ctx.Err(), cannotSpool(err))
}

func cannotSpool(err error) error {
	if err == nil {
		return nil
	}
	return &router.Error{Code: router.ServiceUnavailable, Cause: err,
		Message: "nothing was changed, because a copy cannot be kept: check that dataDir is writable and has space"}
}

// copyStamped also returns the [Content.Version] of what it copied.
func copyStamped(to io.Writer, from io.Reader) (version string, size int64, err error) {
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(to, hash), from)
	return stamp(hash.Sum(nil)), size, err
}

func stamp(sum []byte) string { return hex.EncodeToString(sum[:16]) }

// Size returns the number of bytes, which is 0 if there is no file.
func (c *Content) Size() int64 {
	if c != nil && c.Spooled != nil {
		return c.Spooled.Size
	}
	return int64(len(c.Bytes()))
}

func (c *Content) writeTo(ctx context.Context, fsys gamefs.FS, name gamefs.Name, opts gamefs.WriteOptions) error {
	if c.Spooled == nil {
		return gamefs.WriteFile(ctx, fsys, name, c.Data, opts)
	}
	file, err := os.Open(c.Spooled.File)
	if err != nil {
		return router.Errorf(router.PreconditionFailed, "the copy that was kept in dataDir cannot be read: %v", err)
	}
	defer file.Close()
	return fsys.Write(ctx, name, file, opts)
}

// Load returns the bytes, spooled or not, unless there are more than limit or they cannot be read.
func (c *Content) Load(limit int64) (data []byte, ok bool) {
	switch {
	case c == nil || c.Spooled == nil:
		return c.Bytes(), c.Size() <= limit
	case c.Size() > limit:
		return nil, false
	}
	data, err := os.ReadFile(c.Spooled.File)
	return data, err == nil
}

func (c *Content) equals(other *Content) bool {
	switch {
	case c == nil || other == nil:
		return c == other
	case c.Spooled == nil && other.Spooled == nil:
		return bytes.Equal(c.Data, other.Data)
	}
	return c.Version() == other.Version()
}

// spoolDir has a folder for each package's change that is under way or in the
// history. That folder has the earlier files, each named by its version.
func (w *Workspace) spoolDir(token string) string {
	return filepath.Join(w.opts.StateDir, "earlier", token)
}

// earlier returns what the file now holds, or nil if there is none. A package's change spools it.
func (c *Pending) earlier(ctx context.Context, p Path) (*Content, error) {
	if c.Receipt == nil {
		return p.content(ctx)
	}
	info, err := p.Stat(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	from, err := p.Open(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	dir := c.workspace.spoolDir(c.token)
	content, err := spool(ctx, filepath.Join(dir, rand.Text()), from, true)
	if err != nil {
		return nil, explain("read", p.Abs, err)
	}
	unnamed := content.Spooled.File
	content.Mode, content.Spooled.File = info.Mode().Perm(), filepath.Join(dir, content.Version())
	return content, cannotSpool(os.Rename(unnamed, content.Spooled.File))
}

// spooledBy returns an earlier version that the change with a token has spooled.
func (w *Workspace) spooledBy(token, version string, mode fs.FileMode) (*Content, error) {
	file := filepath.Join(w.spoolDir(token), version)
	info, err := os.Stat(file)
	if err != nil {
		return nil, router.Errorf(router.PreconditionFailed, "nothing was changed, because an earlier version is no longer in dataDir: %v", err)
	}
	return &Content{Mode: mode, Spooled: &spooled{file, version, info.Size()}}, nil
}

// sweepSpool deletes the earlier files of changes that were taken back or have left the history.
func (w *Workspace) sweepSpool(ctx context.Context) error {
	if w.ledger == "" || w.opts.History == nil || !w.spooling.TryLock() {
		return nil
	}
	defer w.spooling.Unlock()
	folders, _ := os.ReadDir(w.spoolDir("")) // there is none before the first package
	if len(folders) == 0 {
		return nil
	}
	inHistory, err := w.opts.History.PackageTokens(ctx)
	if err != nil {
		return fmt.Errorf("read the history: %w", err)
	}
	for _, folder := range folders {
		if token := folder.Name(); inHistory[token] == "" && !w.ledger.Has(token) {
			err = errors.Join(err, os.RemoveAll(w.spoolDir(token)))
		}
	}
	return err
}
