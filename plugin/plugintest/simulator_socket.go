package plugintest

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

const (
	// redialInterval is far shorter than the plugin's, to keep tests quick.
	redialInterval   = 20 * time.Millisecond
	unackedEvents    = 2048
	intentBytes      = 8192
	olderIntentBytes = 7 << 10
)

type dialer struct {
	address string
	tokens  plugin.Tokens
}

// Dial gives the game a socket extension: from now on the bridge keeps a
// connection to address. A later call changes the address and tokens for the
// next connection.
func (s *Simulator) Dial(address string, tokens plugin.Tokens) {
	defer s.lock()()
	if s.dialer == nil {
		s.goroutines.Go(s.keepDialing)
	}
	s.dialer = &dialer{address, tokens}
}

func (s *Simulator) keepDialing() {
	for s.ctx.Err() == nil {
		unlock := s.lock()
		b, d, runs := s.bridge, s.dialer, s.runsFrames()
		unlock()
		if b != nil && runs {
			s.connect(b, d)
		}
		select {
		case <-time.After(redialInterval):
		case <-s.ctx.Done():
		}
	}
}

func (s *Simulator) runsFrames() bool { return !s.frozen && !s.hibernating }

func (s *Simulator) connect(b *simulatedBridge, d *dialer) {
	conn, err := new(net.Dialer).DialContext(s.ctx, "tcp", d.address)
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(s.ctx, func() { _ = conn.Close() })()
	in := bufio.NewReader(conn)
	var name string
	if !s.options.Older {
		if name = d.greet(conn, in, b.boot); name == "" {
			return
		}
	}

	unlock := s.lock()
	if s.bridge == b {
		b.conn, b.outbox, b.sentSeq = conn, nil, b.acked
		b.connName, b.taken, b.withdrawn = name, 0, map[int]bool{}
	}
	unlock()

	var writer sync.WaitGroup
	writer.Go(func() { s.writeFrames(b, conn) })
	s.readFrames(b, conn, in)
	unlock = s.lock()
	b.hangUp()
	unlock()
	writer.Wait()
}

// greet returns the name of the connection, or nothing if the host is not to be served.
func (d *dialer) greet(conn net.Conn, in *bufio.Reader, boot string) string {
	hello := frame.Greeting{Protocol: frame.Protocol, Version: simulatedVersion, Boot: boot, Token: d.tokens.Plugin}
	if _, err := conn.Write(frame.Notice(frame.Hello, hello)); err != nil {
		return ""
	}
	var welcome frame.Greeting
	answer, err := frame.Read(in, intentBytes)
	if err != nil || answer.Type != frame.Welcome || json.Unmarshal(answer.Payload, &welcome) != nil || welcome.Token != d.tokens.Server {
		return ""
	}
	return welcome.Connection
}

func (b *simulatedBridge) withdraw(in arguments) (any, error) {
	if b.conn == nil || in.Connection != b.connName || in.First <= b.taken {
		return nil, errors.New("the messages may have been begun")
	}
	for place := in.First; place <= in.Last; place++ {
		b.withdrawn[place] = true
	}
	return object{}, nil
}

func (b *simulatedBridge) hangUp() {
	if b.conn != nil {
		_ = b.conn.Close()
		b.conn, b.hangUpOnceWritten = nil, false
	}
}

func (s *Simulator) readFrames(b *simulatedBridge, conn net.Conn, in *bufio.Reader) {
	limit := intentBytes
	if s.options.Older {
		limit = olderIntentBytes
	}
	for {
		message, err := frame.Read(in, limit)
		if err != nil || !s.receive(b, conn, message) {
			return
		}
	}
}

func (s *Simulator) receive(b *simulatedBridge, conn net.Conn, message frame.Message) (connected bool) {
	defer s.lock()()
	for b.conn == conn && !s.runsFrames() {
		s.changed.Wait()
	}
	if b.conn != conn {
		return false
	}
	var cursor frame.Cursor
	switch b.taken++; {
	case b.withdrawn[b.taken]:
	case message.Type == frame.Intent:
		if result := s.answer(message, true); result != nil {
			b.outbox = frame.Append(b.outbox, result)
		}
	case message.Type == frame.Ack && json.Unmarshal(message.Payload, &cursor) == nil:
		b.acknowledge(cursor)
	}
	return b.conn == conn
}

func (s *Simulator) writeFrames(b *simulatedBridge, conn net.Conn) {
	defer conn.Close()
	for {
		frames := s.nextFrames(b, conn)
		if frames == nil {
			return
		}
		if _, err := conn.Write(frames); err != nil {
			return
		}
	}
}

// nextFrames waits for something to send, and returns nil once conn has ended.
func (s *Simulator) nextFrames(b *simulatedBridge, conn net.Conn) (frames []byte) {
	defer s.lock()()
	for ; b.conn == conn; s.changed.Wait() {
		if !s.runsFrames() {
			continue
		}
		unacked := len(b.backlog) - len(b.after(b.sentSeq))
		var events [][]byte
		events, b.sentSeq = b.encodeEvents(max(b.sentSeq, b.acked), unackedEvents-unacked)
		frames, b.outbox = b.outbox, nil
		for _, event := range events {
			frames = frame.Append(frames, event)
		}
		if frames != nil {
			return frames
		}
		if b.hangUpOnceWritten {
			b.hangUp()
			break
		}
	}
	return nil
}
