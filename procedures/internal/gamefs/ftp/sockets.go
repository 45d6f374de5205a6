package ftp

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"sync/atomic"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// maxReplyBytes bounds all that a host may send in one request, but for the bytes of a file.
const maxReplyBytes = 16 << 20

// sockets are those of one session: one for commands, and a new one for each listing or file.
type sockets struct {
	tls      *tls.Config // nil for plain FTP
	implicit bool

	open  context.Context
	close context.CancelFunc

	host      string // where the commands go
	uploading bool
	traffic   atomic.Int64
	allowance atomic.Int64
}

func newSockets() *sockets {
	s := &sockets{}
	s.open, s.close = context.WithCancel(context.Background())
	s.allowance.Store(maxReplyBytes)
	return s
}

// dial takes only the port of a transfer from the host, which could else send us to any machine on our network.
func (s *sockets) dial(network, address string) (net.Conn, error) {
	isTransfer := s.host != ""
	if isTransfer {
		_, port, _ := net.SplitHostPort(address)
		address = net.JoinHostPort(s.host, port)
	}
	raw, err := new(net.Dialer).DialContext(s.open, network, address)
	if err != nil {
		return nil, err
	}
	s.host, _, _ = net.SplitHostPort(raw.RemoteAddr().String())
	var socket net.Conn = &metered{Conn: raw, sockets: s, release: context.AfterFunc(s.open, func() { _ = raw.Close() })}
	switch {
	case s.tls == nil:
	case isTransfer && s.uploading:
		socket = securedUpload{tls.Client(socket, s.tls)}
	case isTransfer || s.implicit:
		socket = tls.Client(socket, s.tls)
	}
	return socket, nil
}

// A metered socket counts its traffic, and ends with the session.
type metered struct {
	net.Conn
	sockets *sockets
	release func() bool
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.Conn.Read(p)
	if m.sockets.traffic.Add(int64(n)); m.sockets.allowance.Add(-int64(n)) < 0 {
		m.sockets.close()
		return 0, remote.ErrEndless
	}
	return n, err
}

// Write sends small pieces, so that a slow upload is not taken for a stalled one.
func (m *metered) Write(p []byte) (sent int, err error) {
	for sent < len(p) && err == nil {
		var n int
		n, err = m.Conn.Write(p[sent:min(len(p), sent+32<<10)])
		m.sockets.traffic.Add(int64(n))
		sent += n
	}
	return sent, err
}

func (m *metered) Close() error {
	m.release()
	return m.Conn.Close()
}

// A securedUpload reads to the end before it closes. TLS 1.3 sends tickets
// unasked, and to close with those unread would reset the socket and cut the file short.
type securedUpload struct{ *tls.Conn }

func (u securedUpload) Close() error {
	if u.CloseWrite() == nil {
		_, _ = io.Copy(io.Discard, u.Conn) // the host's reply says whether the file arrived
	}
	_ = u.Conn.Close()
	return nil
}
