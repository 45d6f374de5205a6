package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// How each kind of file starts. A download's name often does not say.
var zipMagic, gzipMagic, pluginMagic = []byte("PK"), []byte("\x1f\x8b"), []byte("FFPS")

// Unpack reads a .zip, a .tar.gz or one .smx into dir. If wantSHA256 is set, it
// is checked before anything is unpacked.
func Unpack(ctx context.Context, dir, name string, from io.Reader, wantSHA256 string) (Archive, error) {
	hash, local := sha256.New(), filepath.Join(dir, "packed")
	packed, err := workspace.Spool(ctx, local, io.TeeReader(io.LimitReader(from, MaxBytes+1), hash))
	a := Archive{Name: name, SHA256: hex.EncodeToString(hash.Sum(nil))}
	switch {
	case !isExplained(ctx, err):
		return Archive{}, refuse("%s could not be read to its end: %v", name, err)
	case err != nil:
		return Archive{}, err
	case packed.Size() > MaxBytes:
		return Archive{}, tooLarge("%s is larger than %d MiB", name, MaxBytes>>20)
	case wantSHA256 != "" && !strings.EqualFold(wantSHA256, a.SHA256):
		return Archive{}, refuse("its sha256 is %s, not %s", a.SHA256, wantSHA256)
	}
	file, err := os.Open(local)
	if err != nil {
		return Archive{}, err
	}
	defer file.Close()
	magic, u := make([]byte, len(pluginMagic)), unpacker{dir: dir}
	_, _ = file.ReadAt(magic, 0) // a shorter file is of no kind
	switch {
	case bytes.HasPrefix(magic, zipMagic):
		err = u.addZip(ctx, file, packed.Size())
	case bytes.HasPrefix(magic, gzipMagic):
		err = u.addTar(ctx, file)
	case bytes.Equal(magic, pluginMagic) || strings.EqualFold(path.Ext(name), ".smx"):
		name, err = cleanName(name)
		a.IsPlugin, u.files = true, []File{{name, packed}}
	default:
		err = refuse("%s is not a .zip, a .tar.gz or a .smx file", name)
	}
	if !isExplained(ctx, err) {
		err = refuse("%s is damaged, or in a form that cannot be read: %v", name, err)
	}
	a.Files = u.files
	return a, err
}

// maxIndexBytes bounds a zip's list of entries, which is held in memory.
const maxIndexBytes = 4 << 20

// A rationed file fails once more than its ration has been read.
type rationed struct {
	io.ReaderAt
	left int64
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, tooLarge("it has too many entries, or entries that overlap; the limit is %d files", MaxFiles)
	}
	return r.ReaderAt.ReadAt(p, offset)
}

func (u *unpacker) addZip(ctx context.Context, file io.ReaderAt, size int64) error {
	ration := &rationed{file, maxIndexBytes}
	archive, err := zip.NewReader(ration, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // add says which name it is
		return err
	}
	ration.left = 2 * MaxBytes
	for _, entry := range archive.File {
		mode := entry.Mode()
		if strings.HasSuffix(entry.Name, `\`) {
			mode |= fs.ModeDir
		}
		if entry.Flags&zipEncrypted != 0 {
			return refuse("%q needs a password", entry.Name)
		}
		if err := u.add(ctx, entry.Name, mode, int64(entry.UncompressedSize64), entry.Open); err != nil {
			return err
		}
	}
	return nil
}

const zipEncrypted = 1

func (u *unpacker) addTar(ctx context.Context, file io.Reader) error {
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	// What is passed over, such as a hidden file, is inflated too.
	stream := &io.LimitedReader{R: unzipped, N: MaxBytes + maxEntries*4096}
	err = u.addTarEntries(ctx, tar.NewReader(stream))
	if err == nil {
		_, err = io.Copy(io.Discard, stream) // gzip's checksum is at its end
	}
	if stream.N == 0 {
		return errTooManyBytes
	}
	return cmp.Or(err, unzipped.Close())
}

func (u *unpacker) addTarEntries(ctx context.Context, archive *tar.Reader) error {
	open := func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }
	for {
		entry, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		case entry.Typeflag == tar.TypeXGlobalHeader: // git archive notes its commit here
			continue
		case entry.Typeflag == tar.TypeLink:
			return refuse("%q is a link", entry.Name)
		}
		if err := u.add(ctx, entry.Name, entry.FileInfo().Mode(), entry.Size, open); err != nil {
			return err
		}
	}
}
