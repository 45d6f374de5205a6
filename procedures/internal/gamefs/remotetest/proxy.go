package remotetest

import (
	"fmt"
	"net"
	"regexp"
	"sync"
	"testing"
	"time"
)

// A Proxy stands between a client and a port on loopback, and can delay, stall or cut what passes.
// It follows plain FTP to the ports of its transfers.
type Proxy struct {
	Port      string
	roundTrip time.Duration

	mu          sync.Mutex
	sockets     []net.Conn
	connections int
	untilCut    int // pieces of data; 0 is never
	staysDown   bool
	cut         bool
	stalled     bool
	delayed     time.Duration
	delaysUntil time.Time
}

// NewProxy adds a delay to each round trip to the port.
func NewProxy(t testing.TB, port string, roundTrip time.Duration) *Proxy {
	listener, own := listen(t)
	p := &Proxy{Port: own, roundTrip: roundTrip}
	t.Cleanup(p.Drop)
	go accept(listener, func(client net.Conn) {
		p.set(func() { p.connections++ })
		p.join(client, port)
	})
	return p
}

// Behind returns the host as it is reached through a new proxy.
func (h Host) Behind(t testing.TB, roundTrip time.Duration) (Host, *Proxy) {
	proxy := NewProxy(t, h.Port, roundTrip)
	h.Port = proxy.Port
	return h, proxy
}

func (p *Proxy) set(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

// Connections counts those made so far, but for FTP's transfers.
func (p *Proxy) Connections() (n int) {
	p.set(func() { n = p.connections })
	return n
}

// RoundTrips is the time so far in which anything was being delayed, in round trips. Those that overlap count once.
func (p *Proxy) RoundTrips() (n float64) {
	p.set(func() { n = float64(p.delayed) / float64(p.roundTrip) })
	return n
}

func (p *Proxy) delay(by time.Duration) (due time.Time) {
	p.set(func() {
		if due = time.Now().Add(by); due.After(p.delaysUntil) {
			p.delayed, p.delaysUntil = p.delayed+min(by, due.Sub(p.delaysUntil)), due
		}
	})
	return due
}

// Drop closes every connection.
func (p *Proxy) Drop() { p.set(p.drop) }

func (p *Proxy) drop() {
	for _, socket := range p.sockets {
		_ = socket.Close()
	}
	p.sockets = nil
}

// Stall keeps connections open and passes nothing on, until [Proxy.Mend].
func (p *Proxy) Stall() { p.set(func() { p.stalled = true }) }

// CutAt drops every connection in place of passing on the nth piece of data from now, in either direction.
// With stayDown, new ones are refused too until [Proxy.Mend].
func (p *Proxy) CutAt(n int, stayDown bool) { p.set(func() { p.untilCut, p.staysDown = n, stayDown }) }

// Mend lets all pass again, and reports whether there was a cut.
func (p *Proxy) Mend() (wasCut bool) {
	p.set(func() { wasCut, p.cut, p.untilCut, p.stalled = p.cut, false, 0, false })
	return wasCut
}

func (p *Proxy) join(client net.Conn, port string) {
	server, err := net.Dial("tcp", net.JoinHostPort(loopback, port))
	if err != nil {
		_ = client.Close()
		return
	}
	p.set(func() {
		if p.sockets = append(p.sockets, client, server); p.cut && p.staysDown {
			p.drop()
		}
	})
	var both sync.WaitGroup
	both.Go(func() { p.pass(server, client) })
	both.Go(func() { p.pass(client, server) })
	both.Wait()
	_, _ = client.Close(), server.Close()
}

func (p *Proxy) pass(to, from net.Conn) {
	type piece struct {
		data []byte // nil for the end
		due  time.Time
	}
	pieces := make(chan piece, 4096)
	go func() {
		defer close(pieces)
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			due := p.delay(p.roundTrip / 2)
			if err != nil {
				pieces <- piece{nil, due}
				return
			}
			pieces <- piece{append([]byte(nil), buffer[:n]...), due}
		}
	}()
	for piece := range pieces {
		time.Sleep(time.Until(piece.due))
		if piece.data == nil {
			_ = to.(*net.TCPConn).CloseWrite()
		} else if p.admits() {
			_, _ = to.Write(p.redirect(piece.data))
		}
	}
}

func (p *Proxy) admits() (ok bool) {
	p.set(func() {
		if p.untilCut--; p.untilCut == 0 {
			p.cut = true
			p.drop()
		}
		ok = !p.stalled
	})
	return ok
}

var transferPort = regexp.MustCompile(`^229 .*\(\|\|\|(\d+)\|\)`)

// redirect puts a port of our own in FTP's offer of one.
func (p *Proxy) redirect(reply []byte) []byte {
	offer := transferPort.FindSubmatch(reply)
	if offer == nil {
		return reply
	}
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return reply
	}
	time.AfterFunc(10*time.Second, func() { _ = listener.Close() })
	go accept(listener, func(client net.Conn) {
		_ = listener.Close()
		p.join(client, string(offer[1]))
	})
	time.Sleep(time.Until(p.delay(p.roundTrip))) // what connecting would cost
	return fmt.Appendf(nil, "229 Entering Extended Passive Mode (|||%s|)\r\n", portOf(listener))
}
