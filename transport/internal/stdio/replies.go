package stdio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

// A replyWriter answers each line of requests with one line, and knows which answers are due.
type replyWriter struct {
	// settled is signaled after each reply.
	settled  chan struct{}
	canceled sync.Map

	mu      sync.Mutex
	out     io.Writer
	pending map[jsonrpc.ID]*answer
}

// An answer gathers the replies to one line.
type answer struct {
	batch   bool
	missing int
	replies [][]byte
}

func newReplyWriter(out io.Writer) *replyWriter {
	return &replyWriter{out: out, settled: make(chan struct{}, 1), pending: map[jsonrpc.ID]*answer{}}
}

// admit returns the messages on a line, and answers whatever else it holds with an error.
func (w *replyWriter) admit(line []byte) []jsonrpc.Message {
	// Windows PowerShell starts what it pipes with a byte order mark.
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if len(line) == 0 {
		return nil
	}
	if !json.Valid(line) {
		w.refuse(jsonrpc.CodeParseError, "the line is not valid JSON")
		return nil
	}
	parts, batch := door.SplitBatch(line)
	if len(parts) == 0 || len(parts) > door.MaxBatchCalls {
		w.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch holds 1 to %d messages", door.MaxBatchCalls))
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	a := &answer{batch: batch}
	var messages []jsonrpc.Message
	for _, part := range parts {
		message, err := w.expect(part, a)
		if err != nil {
			a.replies = append(a.replies, errorReply(jsonrpc.CodeInvalidRequest, err.Error()))
			continue
		}
		messages = append(messages, message)
	}
	_ = w.flush(a) // A broken output ends the session at the next real reply.
	return messages
}

// expect decodes a message, and notes that its reply, if it takes one, belongs in a.
func (w *replyWriter) expect(data []byte, a *answer) (jsonrpc.Message, error) {
	message, err := jsonrpc.DecodeMessage(data)
	if err != nil {
		// The SDK's error quotes the message, which may hold a secret.
		return nil, errNotJSONRPC
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		if w.pending[request.ID] != nil {
			return nil, fmt.Errorf("the request id %v is in use", request.ID.Raw())
		}
		w.pending[request.ID] = a
		a.missing++
	}
	return message, nil
}

var errNotJSONRPC = errors.New("not a JSON-RPC 2.0 message")

func errorReply(code int, message string) []byte {
	text, _ := json.Marshal(message)
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%s}}`, code, text)
}

func (w *replyWriter) refuse(code int, message string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.flush(&answer{replies: [][]byte{errorReply(code, message)}})
}

func (w *replyWriter) write(message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	response, ok := message.(*jsonrpc.Response)
	if !ok || w.pending[response.ID] == nil {
		return w.flush(&answer{replies: [][]byte{data}})
	}
	a := w.pending[response.ID]
	delete(w.pending, response.ID)
	a.missing--
	if _, canceled := w.canceled.LoadAndDelete(response.ID); !canceled {
		a.replies = append(a.replies, data)
	}
	select {
	case w.settled <- struct{}{}:
	default:
	}
	return w.flush(a)
}

// flush writes a if it is complete.
func (w *replyWriter) flush(a *answer) error {
	if a.missing > 0 || len(a.replies) == 0 {
		return nil
	}
	line := a.replies[0]
	if a.batch {
		line = slices.Concat([]byte("["), bytes.Join(a.replies, []byte(",")), []byte("]"))
	}
	_, err := w.out.Write(append(line, '\n'))
	return err
}

func (w *replyWriter) due() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.pending) > 0
}
