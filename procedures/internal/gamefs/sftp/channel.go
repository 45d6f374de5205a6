package sftp

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/crypto/ssh"
)

// A packet is its length, its type, a request's id, and a body.
const (
	headerBytes    = 9
	maxPacketBytes = 256 << 10
)

var errNotSFTP = errors.New("the host sent something other than SFTP, as when a login script prints text")

// A channel carries the library's packets, and between them some of our own.
type channel struct {
	io.ReadWriteCloser
	traffic atomic.Int64
	unread  []byte // of the packet that the library is reading
	unsent  []byte // of the packet that it is writing
	sending sync.Mutex

	mu      sync.Mutex
	lastID  uint32                   // ours count down, and the library's up
	waiting map[uint32]chan<- []byte // nil once the channel has ended
}

func newChannel(stream io.ReadWriteCloser) *channel {
	return &channel{ReadWriteCloser: stream, lastID: math.MaxUint32, waiting: map[uint32]chan<- []byte{}}
}

// Write takes a part of a packet from the library, and sends only whole ones.
func (c *channel) Write(p []byte) (int, error) {
	c.unsent = append(c.unsent, p...)
	if len(c.unsent) < 4 || len(c.unsent) < 4+int(binary.BigEndian.Uint32(c.unsent)) {
		return len(p), nil
	}
	defer func() { c.unsent = c.unsent[:0] }()
	return len(p), c.send(c.unsent)
}

func (c *channel) send(packet []byte) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	_, err := c.ReadWriteCloser.Write(packet)
	return err
}

// request sends a packet whose body is one string. The reply is nil if the channel ends first.
func (c *channel) request(kind byte, text string) <-chan []byte {
	reply := make(chan []byte, 1)
	c.mu.Lock()
	c.lastID--
	id := c.lastID
	if c.waiting == nil {
		close(reply)
	} else {
		c.waiting[id] = reply
	}
	c.mu.Unlock()
	body := ssh.Marshal(struct {
		Kind byte
		ID   uint32
		Text string
	}{kind, id, text})
	if c.send(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)) != nil {
		c.end()
	}
	return reply
}

// Close is called by the library when it stops reading, for whatever reason.
func (c *channel) Close() error {
	c.end()
	return c.ReadWriteCloser.Close()
}

func (c *channel) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, reply := range c.waiting {
		close(reply)
	}
	c.waiting = nil
}

// Read gives the library its packets, and hands ours to those who wait for them.
func (c *channel) Read(p []byte) (int, error) {
	for len(c.unread) == 0 {
		packet, err := c.receive()
		if err != nil {
			c.end()
			return 0, err
		}
		if !c.deliver(packet) {
			c.unread = packet
		}
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *channel) receive() ([]byte, error) {
	packet := make([]byte, 4)
	if _, err := io.ReadFull(c.ReadWriteCloser, packet); err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(packet)
	if length < headerBytes-4 || length > maxPacketBytes {
		return nil, errNotSFTP
	}
	packet = append(packet, make([]byte, length)...)
	_, err := io.ReadFull(c.ReadWriteCloser, packet[4:])
	c.traffic.Add(1)
	return packet, err
}

func (c *channel) deliver(packet []byte) (ours bool) {
	id := binary.BigEndian.Uint32(packet[5:])
	c.mu.Lock()
	defer c.mu.Unlock()
	reply, ours := c.waiting[id]
	if ours {
		delete(c.waiting, id)
		reply <- packet
	}
	return ours
}
