package packages

import (
	"cmp"
	"crypto/rand"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/packages/archive"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	maxUploads = 4
	// uploadLifetime is how long an upload is kept after its last use.
	uploadLifetime = 15 * time.Minute
)

// Uploads keeps the archives that browsers send, piece by piece, in a private
// local folder. None outlives the process that took it.
type Uploads struct {
	Dir string

	mu   sync.Mutex
	byID map[string]*upload
}

type upload struct {
	name           string
	size, received int64
	usedAt         time.Time
	expiry         *time.Timer
}

var errNoUpload = router.Errorf(router.NotFound,
	"the upload is gone, because it was not used for %.0f minutes, newer ones took its place or sourcemod-mcp restarted: send the file again", uploadLifetime.Minutes())

// Begin makes room for a file, and returns the id to which its pieces are added.
func (u *Uploads) Begin(name string, size int64) (id string, err error) {
	if size > archive.MaxBytes {
		return "", router.Errorf(router.PayloadTooLarge, "%s is larger than the %d MiB that a package may have", name, archive.MaxBytes>>20)
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.byID) == maxUploads {
		u.discard(slices.MinFunc(slices.Collect(maps.Keys(u.byID)), func(a, b string) int { return u.byID[a].usedAt.Compare(u.byID[b].usedAt) }))
	}
	id = rand.Text()
	if err := cmp.Or(os.MkdirAll(u.Dir, 0o700), os.WriteFile(u.file(id), nil, 0o600)); err != nil {
		return "", cannotKeep(err)
	}
	if u.byID == nil {
		u.byID = map[string]*upload{}
	}
	u.byID[id] = &upload{name: name, size: size, usedAt: time.Now(), expiry: time.AfterFunc(uploadLifetime, func() { u.Discard(id) })}
	return id, nil
}

// Add writes a piece, and returns how much of the file has come. A piece may be
// sent again, as its sender cannot know whether a call that failed had arrived.
func (u *Uploads) Add(id string, offset int64, piece []byte) (received int64, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	up, err := u.use(id)
	end := offset + int64(len(piece))
	switch {
	case err != nil:
		return 0, err
	case offset > up.received:
		return 0, router.Errorf(router.BadRequest, "offset: must be at most %d, the bytes that have come so far", up.received)
	case end > up.size:
		return 0, router.Errorf(router.BadRequest, "data: goes past the file's size of %d bytes", up.size)
	}
	file, err := os.OpenFile(u.file(id), os.O_WRONLY, 0)
	if err != nil {
		return 0, cannotKeep(err)
	}
	_, err = file.WriteAt(piece, offset)
	if err = cmp.Or(err, file.Close()); err != nil {
		u.discard(id) // the disk is most likely full
		return 0, cannotKeep(err)
	}
	up.received = max(up.received, end)
	return up.received, nil
}

// open returns a whole upload, and the name of its file.
func (u *Uploads) open(id string) (_ io.ReadCloser, name string, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	up, err := u.use(id)
	if err != nil {
		return nil, "", err
	}
	if up.received < up.size {
		return nil, "", router.Errorf(router.PreconditionFailed, "upload: only %d of the %d bytes of %s have come", up.received, up.size, up.name)
	}
	file, err := os.Open(u.file(id))
	return file, up.name, cannotKeep(err)
}

// Discard deletes an upload, if it is still there.
func (u *Uploads) Discard(id string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.discard(id)
}

// Clear deletes every upload, those of a process that was killed included.
func (u *Uploads) Clear() {
	u.mu.Lock()
	defer u.mu.Unlock()
	for id := range u.byID {
		u.discard(id)
	}
	_ = os.RemoveAll(u.Dir) // the next start tries again
}

func (u *Uploads) discard(id string) {
	if up := u.byID[id]; up != nil {
		up.expiry.Stop()
		delete(u.byID, id)
		_ = os.Remove(u.file(id)) // Clear tries again
	}
}

func (u *Uploads) use(id string) (*upload, error) {
	up := u.byID[id]
	if up == nil {
		return nil, errNoUpload
	}
	up.usedAt = time.Now()
	up.expiry.Reset(uploadLifetime)
	return up, nil
}

func (u *Uploads) file(id string) string { return filepath.Join(u.Dir, id) }

func cannotKeep(err error) error {
	if err == nil {
		return nil
	}
	return &router.Error{Code: router.ServiceUnavailable, Cause: err, Message: "the upload cannot be kept: check that dataDir is writable and has space"}
}
