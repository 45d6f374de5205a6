package plugin_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

func TestTheSeventeenthConnectionIsClosed(t *testing.T) {
	t.Parallel()
	r := simulate(t, socketOnly)
	dial := func() net.Conn {
		conn := got(net.Dial("tcp", r.config.Listen))(t)
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	var last net.Conn
	for range 15 { // the plugin has the first
		last = dial()
	}
	got(io.ReadAll(dial()))(t)

	// The others are closed too, but only once their greeting is overdue.
	_ = last.SetReadDeadline(time.Now().Add(10 * time.Millisecond))
	if _, err := last.Read(make([]byte, 1)); errors.Is(err, io.EOF) {
		t.Error("the sixteenth connection was closed no later")
	}
	wantWords(t, got(r.link.Console(t.Context(), "echo served"))(t).Text, "served")
}

func TestAnOverlongListIsRefusedByName(t *testing.T) {
	t.Parallel()
	r := simulate(t, rconOnly)
	r.sim.Handle("sm", func([]string) string { return "[SM] Listing 4097 plugins:\n" })
	_, err := r.link.Plugins(t.Context())
	wantError(t, err, plugin.ErrInvalid, "4097", "limit is 4096")
	if sent := r.sim.Commands(); len(sent) != 1 {
		t.Errorf("%d commands were sent", len(sent))
	}
}

func TestLiveBridgeLimitsHooks(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	hook := func(i int) plugin.Reply { return h.call("hook_event", fmt.Sprintf(`{"name":"mock_spare_%d"}`, i)) }
	if !hook(0).OK {
		t.Skip("needs the events mock_spare_0 to mock_spare_64")
	}
	for i := range 64 {
		replyData[any](t, hook(i))
	}
	wantReplyError(t, hook(64), "At most 64 game events")
	replyData[any](t, hook(63))
}

func TestLiveBridgeLimitsWaitingMessages(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	// The first 64 wait on the game, which is full, and the rest behind them.
	h.Console("tf_bot_add 24")
	h.write(bytes.Repeat(intentFrame("1", "reproduce", `{"scenario":"spawn_bot"}`), 8000))
	for {
		if _, err := h.tryRead(); err != nil {
			break
		}
	}
	wantWords(t, h.Console("mcp_bridge_status"), "More than 4096 messages were waiting")
}

func TestLiveBridgeLimitsTheBacklogsBytes(t *testing.T) {
	const emitted, eventBytes, limit = 1200, 8000, 8 << 20
	live := bridgeWithoutSocket(t)
	loadProbe(t, live)
	for range 40 { // in parts, so that on a slow machine SourceMod takes none for an endless loop
		live.Console(fmt.Sprint("probe_flood ", emitted/40, " 8"))
	}
	held := eventsWaiting(t, live)
	if held*eventBytes > limit || held*(eventBytes+256) < limit {
		t.Errorf("the backlog holds %d events", held)
	}
	wantWords(t, live.Console("mcp_bridge_poll abcdefgh 0 0"), fmt.Sprintf(`"lost":%d`, emitted-held))
}
