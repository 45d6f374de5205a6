package sftp

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"time"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/cryptobyte"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// These are from version 3 of the protocol.
const (
	packetClose   = 4
	packetOpenDir = 11
	packetReadDir = 12
	packetStatus  = 101
	packetHandle  = 102
	packetNames   = 104

	statusEOF        = 1
	statusNoSuchFile = 2
	statusDenied     = 3

	hasSize       = 1
	hasOwner      = 2
	hasMode       = 4
	hasTimes      = 8
	hasExtensions = 1 << 31
)

// maxListingBytes leaves room for [remote.MaxEntries] entries with long names.
const maxListingBytes = 32 << 20

var errGarbled = errors.New("the host's listing is garbled")

// List takes two round trips for a few hundred entries. The library's takes one more
// for each page and two to end, never gives up, and passes off the name ../../x as x.
func (c *conn) List(path string) (entries []fs.FileInfo, err error) {
	body, err := bodyOf(<-c.channel.request(packetOpenDir, path), packetHandle)
	var handle []byte
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	} else if !readText(&body, &handle) {
		return nil, errGarbled
	}
	defer c.channel.request(packetClose, string(handle)) // nothing depends on the answer

	for pages, size, ended := 4, 0, false; !ended; pages = 32 {
		var replies []<-chan []byte
		for range pages {
			replies = append(replies, c.channel.request(packetReadDir, string(handle)))
		}
		for _, reply := range replies {
			switch page, err := bodyOf(<-reply, packetNames); {
			case errors.Is(err, io.EOF):
				ended = true
			case err != nil && !ended:
				return nil, err
			case err == nil:
				if size += len(page); size > maxListingBytes || len(entries) > remote.MaxEntries {
					return nil, remote.ErrEndless
				}
				if entries, err = appendEntries(entries, page); err != nil {
					return nil, err
				}
			}
		}
	}
	return entries, nil
}

// bodyOf returns the body of a reply of the wanted type, or else the status that came in its place.
func bodyOf(packet []byte, wanted byte) (cryptobyte.String, error) {
	if packet == nil {
		return nil, remote.ErrLost
	}
	body := cryptobyte.String(packet[headerBytes:])
	var code uint32
	switch {
	case packet[4] == wanted:
		return body, nil
	case packet[4] != packetStatus || !body.ReadUint32(&code):
		return nil, errGarbled
	case code == statusEOF:
		return nil, io.EOF
	case code == statusNoSuchFile:
		return nil, fs.ErrNotExist
	case code == statusDenied:
		return nil, fs.ErrPermission
	}
	return nil, fmt.Errorf("the host refused to list it (status %d)", code)
}

// appendEntries reads a count and then, for each entry, a name, a line for people, and attributes.
func appendEntries(entries []fs.FileInfo, page cryptobyte.String) ([]fs.FileInfo, error) {
	var count uint32
	if !page.ReadUint32(&count) || count == 0 {
		return nil, errGarbled
	}
	for range count {
		var name, line []byte
		var stat sftp.FileStat
		if !readText(&page, &name) || !readText(&page, &line) || !readAttributes(&page, &stat) {
			return nil, errGarbled
		}
		if base := string(name); base != "." && base != ".." {
			entries = append(entries, remote.Info{Base: base, Bytes: int64(stat.Size), Bits: stat.FileMode(), Modified: time.Unix(int64(stat.Mtime), 0)})
		}
	}
	return entries, nil
}

func readText(s *cryptobyte.String, text *[]byte) bool {
	var length uint32
	return s.ReadUint32(&length) && s.ReadBytes(text, int(length))
}

func readAttributes(s *cryptobyte.String, stat *sftp.FileStat) bool {
	var flags, extensions uint32
	ok := s.ReadUint32(&flags) &&
		(flags&hasSize == 0 || s.ReadUint64(&stat.Size) && stat.Size <= math.MaxInt64) &&
		(flags&hasOwner == 0 || s.Skip(8)) &&
		(flags&hasMode == 0 || s.ReadUint32(&stat.Mode)) &&
		(flags&hasTimes == 0 || s.Skip(4) && s.ReadUint32(&stat.Mtime)) &&
		(flags&hasExtensions == 0 || s.ReadUint32(&extensions))
	for ; ok && extensions > 0; extensions-- {
		var name, value []byte
		ok = readText(s, &name) && readText(s, &value)
	}
	return ok
}
