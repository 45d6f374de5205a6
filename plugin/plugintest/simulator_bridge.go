package plugintest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

const (
	backlogEvents = 8192
	// A reply over RCON is printed in lines of partRunes, and linesPerReply at a time.
	partRunes     = 200
	linesPerReply = 64
)

// simulatedBridge is what the plugin forgets when it is unloaded.
type simulatedBridge struct {
	boot           string
	lastSeq, acked int64
	backlog        []heldEvent
	hooks          map[string]map[string]string

	chunks  map[string]string   // by nonce
	replies map[string][]string // the lines yet to print, by nonce; none for an ignored intent

	conn      net.Conn // nil until the host has proved itself
	connName  string
	taken     int // the host's messages on conn
	withdrawn map[int]bool
	outbox    []byte
	sentSeq   int64

	hangUpOnceWritten bool
}

type heldEvent struct {
	frame.Message
	at time.Time
}

func (s *Simulator) loadBridge() {
	s.bridge = &simulatedBridge{
		boot:  fmt.Sprintf("%016x", rand.Uint64()),
		hooks: map[string]map[string]string{}, chunks: map[string]string{}, replies: map[string][]string{},
	}
}

func (s *Simulator) unloadBridge() {
	if s.bridge != nil {
		s.bridge.hangUp()
		s.bridge = nil
	}
}

func encode(v any) json.RawMessage {
	raw, err := frame.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("plugintest: %v", err))
	}
	return raw
}

func (s *Simulator) emit(action string, payload any) {
	b := s.bridge
	event := frame.Message{Type: frame.Event, Action: action, Payload: encode(payload)}
	switch {
	case b == nil:
	case !s.options.Older:
		b.lastSeq++
		event.Boot, event.Seq = b.boot, b.lastSeq
		b.backlog = append(b.backlog[max(0, len(b.backlog)-backlogEvents+1):], heldEvent{event, time.Now()})
	case b.conn != nil:
		event.Action = strings.Replace(action, plugin.EventPlayerSay, plugin.EventPlayerChat, 1)
		b.outbox = frame.Append(b.outbox, encode(event))
	}
}

func (b *simulatedBridge) acknowledge(cursor frame.Cursor) {
	if cursor.Boot == b.boot && cursor.Seq > b.acked {
		b.acked, b.backlog = cursor.Seq, b.after(cursor.Seq)
	}
}

func (b *simulatedBridge) after(seq int64) []heldEvent {
	start, _ := slices.BinarySearchFunc(b.backlog, seq+1, func(m heldEvent, seq int64) int { return int(m.Seq - seq) })
	return b.backlog[start:]
}

// encodeEvents returns up to limit events that follow seq, and the last one's number.
func (b *simulatedBridge) encodeEvents(seq int64, limit int) (events [][]byte, last int64) {
	waiting := b.after(seq)
	for _, event := range waiting[:max(0, min(limit, len(waiting)))] {
		event.Lost, seq = event.Seq-seq-1, event.Seq
		event.AgeMs = time.Since(event.at).Milliseconds()
		events = append(events, encode(event.Message))
	}
	return events, seq
}

func (s *Simulator) rpc(args []string) string {
	b, nonce := s.bridge, arg(args, 0)
	if number(arg(args, 1)) != len(b.chunks[nonce]) {
		return marked(nonce, "!a chunk is out of order")
	}
	if b.chunks[nonce] += arg(args, 3); len(b.chunks[nonce]) < number(arg(args, 2)) {
		return ""
	}
	body, _ := base64.RawURLEncoding.DecodeString(b.chunks[nonce])
	delete(b.chunks, nonce)
	intent, err := frame.Parse(body)
	if err != nil {
		return marked(nonce, "!"+err.Error())
	}
	b.replies[nonce] = parts(s.answer(intent, false))
	return s.more(args)
}

func (s *Simulator) more(args []string) string {
	b, nonce := s.bridge, arg(args, 0)
	lines, known := b.replies[nonce]
	switch {
	case !known:
		return marked(nonce, "!unknown nonce")
	case len(lines) == 0:
		return marked(nonce, ".wait")
	case len(lines) > linesPerReply:
		b.replies[nonce] = lines[linesPerReply:]
		return marked(nonce, lines[:linesPerReply]...) + marked(nonce, ".more")
	}
	delete(b.replies, nonce)
	return marked(nonce, append(lines, ".done")...)
}

func (s *Simulator) poll(args []string) string {
	b := s.bridge
	b.acknowledge(frame.Cursor{Boot: arg(args, 1), Seq: int64(number(arg(args, 2)))})
	events, last := b.encodeEvents(b.acked, linesPerReply)
	var lines []string
	for _, event := range events {
		lines = append(lines, parts(event)...)
	}
	if last < b.lastSeq {
		lines = append(lines, ".more")
	} else if len(lines) > 0 {
		lines = append(lines, ".done")
	}
	return marked(arg(args, 0), lines...)
}

func parts(message []byte) (lines []string) {
	for part := range slices.Chunk([]rune(string(message)), partRunes) {
		lines = append(lines, "+"+string(part))
	}
	if last := len(lines) - 1; last >= 0 {
		lines[last] = "=" + lines[last][1:]
	}
	return lines
}

func marked(nonce string, lines ...string) string {
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "<%s>%s$\n", nonce, line)
	}
	return text.String()
}
