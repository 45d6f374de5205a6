// Package archive unpacks a release that a stranger made into a private local
// folder, and refuses one that could do harm. Its files are stored there by
// number, so that no name from the release is ever used on this machine.
//
// It refuses a link or a device, a path that is absolute or leads upwards, two names that differ
// only in case, a name that is not UTF-8 or that Windows would misread, a wrong checksum, damage
// and a password. A download and each of its redirects must be HTTPS, and obeys HTTPS_PROXY. Files
// are streamed, so memory does not grow with their size.
package archive

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// The limits of one release.
const (
	MaxFiles = 5000
	MaxBytes = 1 << 30 // packed, and again unpacked
	// maxEntries also counts folders and hidden files.
	maxEntries = 4 * MaxFiles
)

// FilesPerReport keeps a large release from flooding a client with reports of progress.
const FilesPerReport = 50

// An Archive is a release that has been unpacked.
type Archive struct {
	Name   string // of its file or folder
	SHA256 string // empty for a folder
	Files  []File
	// IsPlugin says that the release is one compiled plugin, which is Files[0].
	IsPlugin bool
}

// A File is one file of a release.
type File struct {
	Name    string // clean and relative, with forward slashes
	Content *workspace.Content
}

// An unpacker collects the entries of one release.
type unpacker struct {
	dir     string
	files   []File
	names   names
	entries int
	bytes   int64
}

// add takes one entry, and calls open only for a file that is wanted.
func (u *unpacker) add(ctx context.Context, rawName string, mode fs.FileMode, size int64, open func() (io.ReadCloser, error)) error {
	name, err := cleanName(rawName)
	u.entries++
	switch {
	case err != nil:
		return err
	case u.entries > maxEntries:
		return errTooManyEntries
	case mode&fs.ModeSymlink != 0:
		return refuse("%q is a link", rawName)
	case !mode.IsRegular() && !mode.IsDir():
		return refuse("%q is neither a file nor a folder", rawName)
	case mode.IsDir() || isClutter(name):
		return ctx.Err()
	case len(u.files) == MaxFiles:
		return tooLarge("it has more than %d files", MaxFiles)
	case size < 0 || size > MaxBytes-u.bytes:
		return errTooManyBytes
	}
	if err := u.names.add(name); err != nil {
		return err
	}
	if len(u.files)%FilesPerReport == 0 {
		router.ReportProgress(ctx, router.Progress{Done: float64(len(u.files)), Message: "unpacking"})
	}
	from, err := open()
	if err != nil {
		return err
	}
	defer from.Close()
	content, err := workspace.Spool(ctx, filepath.Join(u.dir, strconv.Itoa(len(u.files))), io.LimitReader(from, MaxBytes-u.bytes+1))
	if err != nil {
		return err
	}
	if u.files, u.bytes = append(u.files, File{name, content}), u.bytes+content.Size(); u.bytes > MaxBytes {
		return errTooManyBytes
	}
	return nil
}

var (
	errTooManyEntries = tooLarge("it has more than %d entries", maxEntries)
	errTooManyBytes   = tooLarge("it unpacks to more than %d MiB", MaxBytes>>20)
)

func refuse(format string, args ...any) error {
	return router.Errorf(router.BadRequest, "the package is refused, and nothing was changed: "+format, args...)
}

func tooLarge(format string, args ...any) error {
	return router.Errorf(router.PayloadTooLarge, "the package is refused, and nothing was changed: "+format, args...)
}

// isExplained reports whether err already says what it should to a user.
func isExplained(ctx context.Context, err error) bool {
	_, coded := errors.AsType[*router.Error](err)
	return coded || err == nil || ctx.Err() != nil
}
