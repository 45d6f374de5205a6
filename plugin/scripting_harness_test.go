package plugin_test

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// A wireHost is the host's end of the socket, byte for byte, for what a Link
// would never send or would hide.
type wireHost struct {
	*plugintest.Live
	t        testing.TB
	tokens   plugin.Tokens
	listener *net.TCPListener
	conn     net.Conn
	reader   *bufio.Reader
	boot     string
	events   []frame.Message // read on the way to a result
}

// listenForBridge loads the bridge and leaves its connection waiting.
func listenForBridge(t testing.TB) *wireHost {
	t.Helper()
	plugintest.RequireMock(t)
	listener := listenOnLoopback(t)
	live := plugintest.StartLive(t, plugintest.LiveOptions{Socket: true})
	h := &wireHost{Live: live, t: t, tokens: plugin.NewTokens(), listener: listener}
	h.InstallBridge(plugin.Sources(), bridgeSettings(listener, h.tokens))
	return h
}

func listenOnLoopback(t testing.TB) *net.TCPListener {
	t.Helper()
	listener := got(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))(t)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func bridgeSettings(listener net.Listener, tokens plugin.Tokens) map[string][]byte {
	return plugin.Settings("127.0.0.1", int(netip.MustParseAddrPort(listener.Addr().String()).Port()), tokens)
}

func connectToBridge(t testing.TB) *wireHost {
	t.Helper()
	h := listenForBridge(t)
	h.accept()
	h.welcome()
	return h
}

func (h *wireHost) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

// accept returns the next hello, passing over connections that the plugin gave up.
func (h *wireHost) accept() (hello frame.Greeting) {
	h.t.Helper()
	h.must(h.listener.SetDeadline(time.Now().Add(linkPatience)))
	for {
		conn, err := h.listener.Accept()
		h.must(err)
		h.t.Cleanup(func() { _ = conn.Close() })
		h.conn, h.reader, h.events = conn, bufio.NewReaderSize(conn, 1<<16), nil
		if message, err := h.tryRead(); err == nil {
			h.must(json.Unmarshal(message.Payload, &hello))
			h.boot = hello.Boot
			return hello
		}
	}
}

func (h *wireHost) welcome() {
	h.write(frame.Notice(frame.Welcome, frame.Greeting{Protocol: frame.Protocol, Token: h.tokens.Server, Connection: "wire"}))
}

func (h *wireHost) acknowledge(seq int64) {
	h.write(frame.Notice(frame.Ack, frame.Cursor{Boot: h.boot, Seq: seq}))
}

func (h *wireHost) write(data []byte) {
	h.t.Helper()
	_, err := h.conn.Write(data)
	h.must(err)
}

// tryRead is stricter than frame.Read, which mends bad UTF-8.
func (h *wireHost) tryRead() (message frame.Message, err error) {
	h.t.Helper()
	h.must(h.conn.SetReadDeadline(time.Now().Add(linkPatience)))
	var size uint32
	if err := binary.Read(h.reader, binary.BigEndian, &size); err != nil {
		return message, err
	}
	body, err := io.ReadAll(io.LimitReader(h.reader, int64(size)))
	if err != nil || !utf8.Valid(body) || json.Unmarshal(body, &message) != nil {
		h.t.Fatalf("the frame %q is not UTF-8 JSON (%v)", body, err)
	}
	return message, nil
}

func (h *wireHost) read() frame.Message {
	h.t.Helper()
	message, err := h.tryRead()
	h.must(err)
	return message
}

func (h *wireHost) result() (id string, reply plugin.Reply) {
	h.t.Helper()
	for {
		message := h.read()
		if message.Type == frame.Result {
			h.must(json.Unmarshal(message.Payload, &reply))
			return message.ID, reply
		}
		h.events = append(h.events, message)
	}
}

func (h *wireHost) nextEvent() frame.Message {
	h.t.Helper()
	if len(h.events) == 0 {
		return h.read()
	}
	event := h.events[0]
	h.events = h.events[1:]
	return event
}

func (h *wireHost) call(action, payload string) plugin.Reply {
	h.t.Helper()
	h.write(intentFrame("1", action, payload))
	_, reply := h.result()
	return reply
}

// awaitHangUp fails if the plugin says anything first.
func (h *wireHost) awaitHangUp() {
	h.t.Helper()
	if message, err := h.tryRead(); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		h.t.Fatalf("want the connection closed; got %+v, %v", message, err)
	}
}

func intentText(id, action, payload string) []byte {
	return fmt.Appendf(nil, `{"id":%q,"type":"intent","action":%q,"payload":%s}`, id, action, payload)
}

func intentFrame(id, action, payload string) []byte {
	return frame.Append(nil, intentText(id, action, payload))
}

// A linkedBridge is the plugin behind a Link that has one carrier.
type linkedBridge struct {
	*plugintest.Live
	t    *testing.T
	link *plugin.Link
	log  *eventLog
	seen int
}

func bridgeOnEachCarrier(t *testing.T, test func(*testing.T, *linkedBridge)) {
	t.Helper()
	t.Parallel()
	for _, c := range []carriers{socketOnly, rconOnly} {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			test(t, linkToBridge(t, c))
		})
	}
}

func linkToBridge(t *testing.T, c carriers) *linkedBridge {
	t.Helper()
	plugintest.RequireMock(t)
	r := liveRig(t, c)
	return &linkedBridge{Live: r.live, t: t, link: r.link, log: watchEvents(t, r.link)}
}

func (b *linkedBridge) call(action, payload string) plugin.Reply {
	b.t.Helper()
	return got(b.link.Send(within(b.t, linkPatience), action, json.RawMessage(payload)))(b.t)
}

// wantEvent checks the very next event.
func (b *linkedBridge) wantEvent(action, payload string) {
	b.t.Helper()
	var event plugin.Event
	until(b.t, action+" arrives", func() bool {
		b.log.mu.Lock()
		defer b.log.mu.Unlock()
		if b.seen < len(b.log.events) {
			event = b.log.events[b.seen]
		}
		return event.Action != ""
	})
	b.seen++
	if event.Action != action {
		b.t.Fatalf("got the event %s %s, want %s", event.Action, event.Payload, action)
	}
	wantSameJSON(b.t, event.Payload, payload)
}

func decodeAs[T any](t testing.TB, raw []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(raw, &value); err != nil {
		t.Fatalf("%v in %s", err, raw)
	}
	return value
}

func replyData[T any](t testing.TB, reply plugin.Reply) T {
	t.Helper()
	if !reply.OK {
		t.Fatalf("the intent failed: %s", reply.Error)
	}
	return decodeAs[T](t, reply.Data)
}

func wantSameJSON(t testing.TB, got []byte, want string) {
	t.Helper()
	if diff := cmp.Diff(decodeAs[any](t, []byte(want)), decodeAs[any](t, got)); diff != "" {
		t.Errorf("JSON (-want +got):\n%s", diff)
	}
}

func wantReplyData(t testing.TB, reply plugin.Reply, want string) {
	t.Helper()
	wantSameJSON(t, replyData[json.RawMessage](t, reply), want)
}

func wantReplyError(t testing.TB, reply plugin.Reply, want string) {
	t.Helper()
	if reply.OK || !strings.Contains(reply.Error, want) {
		t.Errorf("got ok=%t, error %q, data %s; want an error with %q", reply.OK, reply.Error, reply.Data, want)
	}
}

func eventsWaiting(t testing.TB, live *plugintest.Live) (count int) {
	t.Helper()
	_, figure, _ := strings.Cut(live.Console("mcp_bridge_status"), "Events waiting:")
	got(fmt.Sscan(figure, &count))(t)
	return count
}

// loadProbe loads a plugin that does on command what a test needs another plugin to do.
func loadProbe(t testing.TB, live *plugintest.Live) {
	t.Helper()
	source, err := os.ReadFile("testdata/probe.sp")
	if err != nil {
		t.Fatal(err)
	}
	live.Install("probe", string(source))
	live.Load("probe")
}
