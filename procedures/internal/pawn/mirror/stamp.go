package mirror

import (
	"io/fs"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// oldAge is more than a host's clock can differ from ours, as FTP tells no time zone.
const oldAge = 27 * time.Hour

// A stamp says which version of a file was copied. Its times are in Unix milliseconds.
type stamp struct {
	Size, Modified int64
	// FirstSeen is by our clock.
	FirstSeen int64
	// Settled means that any further write must change Modified. Until then, the file is copied each time.
	Settled bool
}

// next returns the stamp of a copy that is made now. Two writes within one tick of the host's clock can look like one.
func (s stamp) next(info fs.FileInfo, now time.Time) stamp {
	if s.Size != info.Size() || s.Modified != info.ModTime().UnixMilli() {
		s = stamp{Size: info.Size(), Modified: info.ModTime().UnixMilli(), FirstSeen: now.UnixMilli()}
	}
	s.Settled = s.Settled || now.Sub(time.UnixMilli(s.FirstSeen)) > gamefs.Tick(info.ModTime()) || now.Sub(info.ModTime()) > oldAge
	return s
}
