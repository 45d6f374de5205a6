package stdio

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// minShortcutBytes is the size from which the shortcut saves more than it costs.
const minShortcutBytes = 256

// A shortcut carries the large values of a result past the SDK, which would scan
// each of them three times. The SDK encodes a short ticket in a value's place,
// and the value replaces its ticket as the reply is written.
type shortcut struct {
	prefix string // of each ticket; nobody who can put text in a result knows it
	issued atomic.Int64
	values sync.Map // JSON, by ticket
}

func newShortcut() *shortcut { return &shortcut{prefix: rand.Text()} }

// middleware must be the outermost, so that no other sees a ticket.
func (s *shortcut) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if call, ok := result.(*mcp.CallToolResult); ok && call != nil && err == nil {
			return s.withTickets(*call), nil
		}
		return result, err
	}
}

func (s *shortcut) withTickets(result mcp.CallToolResult) *mcp.CallToolResult {
	if len(result.Content) == 1 {
		if content, ok := result.Content[0].(*mcp.TextContent); ok && len(content.Text) >= minShortcutBytes {
			short := *content
			quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(content.Text)*5/4), content.Text) // it mends bad UTF-8
			short.Text = s.ticketFor(quoted)
			result.Content = []mcp.Content{&short}
		}
	}
	// The router gives only JSON. The SDK puts on one line what has several.
	raw, _ := result.StructuredContent.(json.RawMessage)
	if len(raw) >= minShortcutBytes && bytes.IndexByte(raw, '\n') < 0 && bytes.IndexByte(raw, '\r') < 0 {
		result.StructuredContent = s.ticketFor(raw)
	}
	return &result
}

func (s *shortcut) ticketFor(value []byte) string {
	ticket := s.prefix + strconv.FormatInt(s.issued.Add(1), 10)
	s.values.Store(ticket, value)
	return ticket
}

// redeem returns the pieces of an encoded result, with each ticket's value in its place.
func (s *shortcut) redeem(result []byte) (pieces [][]byte) {
	for {
		start := bytes.Index(result, []byte(s.prefix))
		if start < 0 {
			return append(pieces, result)
		}
		ticket, rest, _ := bytes.Cut(result[start:], []byte(`"`))
		value, _ := s.values.LoadAndDelete(string(ticket))
		pieces, result = append(pieces, result[:start-len(`"`)], value.([]byte)), rest
	}
}
