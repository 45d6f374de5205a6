package sftp

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/ssh"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// These are from version 3 of the protocol. A packet is its length, its type, a request's id, and the rest.
const (
	packetClose   = 4
	packetReadDir = 12
	packetStatus  = 101
	packetNames   = 104

	headerBytes    = 9
	maxPacketBytes = 256 << 10
)

// These statuses are our own, and take the place of a listing that is refused.
const (
	codeBadName = 1000 + iota
	codeEndless
)

// maxListingBytes leaves room for [remote.MaxEntries] entries with long names.
const maxListingBytes = 32 << 20

var errNotSFTP = errors.New("the host sent something other than SFTP, as when a login script prints text")

// A guard reads the packets between the library and the host. The library would
// collect a listing for ever, and pass off the name ../../x as x.
type guard struct {
	io.ReadWriteCloser
	traffic atomic.Int64
	unread  []byte // of the packet being passed on
	unsent  int    // of the packet being sent

	mu       sync.Mutex
	listings map[uint32]string // the handle of the folder that each request lists
	listed   map[string]int    // the bytes so far, by handle
}

func newGuard(channel io.ReadWriteCloser) *guard {
	return &guard{ReadWriteCloser: channel, listings: map[uint32]string{}, listed: map[string]int{}}
}

// Write notes the requests for listings. The library writes a packet's header and fields in one call.
func (g *guard) Write(p []byte) (int, error) {
	if g.unsent == 0 && len(p) >= headerBytes {
		g.unsent = 4 + int(binary.BigEndian.Uint32(p))
		g.mu.Lock()
		switch id, handle := binary.BigEndian.Uint32(p[5:]), p[headerBytes:]; p[4] {
		case packetReadDir:
			g.listings[id] = string(handle)
		case packetClose:
			delete(g.listed, string(handle))
		}
		g.mu.Unlock()
	}
	g.unsent -= len(p)
	return g.ReadWriteCloser.Write(p)
}

func (g *guard) Read(p []byte) (n int, err error) {
	if len(g.unread) == 0 {
		if g.unread, err = g.receive(); err != nil {
			return 0, err
		}
	}
	n = copy(p, g.unread)
	g.unread = g.unread[n:]
	return n, nil
}

func (g *guard) receive() ([]byte, error) {
	packet := make([]byte, 4)
	if _, err := io.ReadFull(g.ReadWriteCloser, packet); err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(packet)
	if length < headerBytes-4 || length > maxPacketBytes {
		return nil, errNotSFTP
	}
	packet = append(packet, make([]byte, length)...)
	if _, err := io.ReadFull(g.ReadWriteCloser, packet[4:]); err != nil {
		return nil, err
	}
	g.traffic.Add(1)

	id := binary.BigEndian.Uint32(packet[5:])
	g.mu.Lock()
	defer g.mu.Unlock()
	handle, isListing := g.listings[id]
	if delete(g.listings, id); !isListing || packet[4] != packetNames {
		return packet, nil
	}
	if g.listed[handle] += len(packet); g.listed[handle] > maxListingBytes {
		return status(id, codeEndless), nil
	}
	if !namesAreSafe(packet[headerBytes:]) {
		return status(id, codeBadName), nil
	}
	return packet, nil
}

func status(id, code uint32) []byte {
	body := ssh.Marshal(struct {
		Type              byte
		ID, Code          uint32
		Message, Language string
	}{Type: packetStatus, ID: id, Code: code})
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
}

// namesAreSafe reads a count and then, for each entry, a name, a line for people, and attributes.
func namesAreSafe(s cryptobyte.String) bool {
	var count uint32
	ok := s.ReadUint32(&count) && count > 0
	for ; ok && count > 0; count-- {
		var name, line []byte
		ok = readText(&s, &name) && readText(&s, &line) && skipAttributes(&s) &&
			(remote.IsName(string(name)) || string(name) == "." || string(name) == "..")
	}
	return ok
}

func readText(s *cryptobyte.String, text *[]byte) bool {
	var length uint32
	return s.ReadUint32(&length) && s.ReadBytes(text, int(length))
}

func skipAttributes(s *cryptobyte.String) bool {
	const hasExtensions = 1 << 31
	var flags, extensions uint32
	ok := s.ReadUint32(&flags)
	for bit, size := range []int{8, 8, 4, 8} { // size, owner, mode, times
		ok = ok && (flags&(1<<bit) == 0 || s.Skip(size))
	}
	ok = ok && (flags&hasExtensions == 0 || s.ReadUint32(&extensions))
	for ; ok && extensions > 0; extensions-- {
		var name, value []byte
		ok = readText(s, &name) && readText(s, &value)
	}
	return ok
}
