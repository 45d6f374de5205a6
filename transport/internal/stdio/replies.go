package stdio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

// maxGatheredBytes bounds the replies that wait for the rest of their batch.
const maxGatheredBytes = 16 << 20

// A replyWriter answers each line of requests with one line, and knows which answers are due.
type replyWriter struct {
	out *outbox
	// settled is signaled after each reply, and each question to the client.
	settled  chan struct{}
	canceled sync.Map

	mu       sync.Mutex
	pending  map[jsonrpc.ID]*answer
	gathered int
	// questions holds our own requests that the client has not answered.
	questions map[jsonrpc.ID]bool
}

// An answer gathers the replies to one line.
type answer struct {
	batch   bool
	missing int
	replies [][]byte
	// gathered is its share of the writer's.
	gathered int
}

func newReplyWriter(out *outbox) *replyWriter {
	return &replyWriter{out: out, settled: make(chan struct{}, 1), pending: map[jsonrpc.ID]*answer{}, questions: map[jsonrpc.ID]bool{}}
}

// admit returns the messages on a line, and answers whatever else it holds with an error.
func (w *replyWriter) admit(line []byte) []jsonrpc.Message {
	// Windows PowerShell starts what it pipes with a byte order mark.
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if len(line) == 0 {
		return nil
	}
	if !json.Valid(line) {
		w.refuse(outlineOf(line).requestID(), jsonrpc.CodeParseError, "the line is not valid JSON, or is nested too deeply")
		return nil
	}
	parts, batch := door.SplitBatch(line)
	if len(parts) == 0 || len(parts) > door.MaxBatchCalls {
		w.refuse(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch holds 1 to %d messages", door.MaxBatchCalls))
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	a := &answer{batch: batch}
	var messages []jsonrpc.Message
	for _, part := range parts {
		message, err := w.expect(part, a)
		if err != nil {
			a.replies = append(a.replies, w.refusal(outlineOf(part).requestID(), jsonrpc.CodeInvalidRequest, err.Error()))
			continue
		}
		messages = append(messages, message)
	}
	w.flush(a)
	return messages
}

// expect decodes a message, and notes that its reply, if it takes one, belongs in a.
func (w *replyWriter) expect(data []byte, a *answer) (jsonrpc.Message, error) {
	message, err := jsonrpc.DecodeMessage(data)
	if err != nil {
		// The SDK's error quotes the message, which may hold a secret.
		return nil, errNotJSONRPC
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(w.questions, response.ID)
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

var errNotJSONRPC = errors.New("not a JSON-RPC 2.0 message, or nested too deeply")

// refusal leaves out an id that is in use, lest it pass for the answer to the call that has it.
func (w *replyWriter) refusal(id jsonrpc.ID, code int, message string) []byte {
	if w.pending[id] != nil {
		id = jsonrpc.ID{}
	}
	idText, _ := json.Marshal(id.Raw())
	text, _ := json.Marshal(message)
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, idText, code, text)
}

func (w *replyWriter) refuse(id jsonrpc.ID, code int, message string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush(&answer{replies: [][]byte{w.refusal(id, code, message)}})
}

func (w *replyWriter) write(message jsonrpc.Message, data []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch m := message.(type) {
	case *jsonrpc.Response:
		w.reply(m.ID, data)
	case *jsonrpc.Request:
		if m.IsCall() {
			w.questions[m.ID] = true
		} else if unsent, _ := w.out.backlog(); unsent > maxUnsentBytes {
			return // Progress would be stale by the time it was read, and would pile up.
		}
		w.out.put(append(data, '\n'))
	}
	select {
	case w.settled <- struct{}{}:
	default:
	}
}

func (w *replyWriter) reply(id jsonrpc.ID, data []byte) {
	a := w.pending[id]
	if a == nil {
		return
	}
	delete(w.pending, id)
	a.missing--
	if a.batch && w.gathered+len(data) > maxGatheredBytes {
		data = w.refusal(id, jsonrpc.CodeInternalError,
			fmt.Sprintf("the call ran, but its result is left out: the results of batches may take %d MiB", maxGatheredBytes>>20))
	}
	if _, canceled := w.canceled.LoadAndDelete(id); !canceled {
		a.replies = append(a.replies, data)
		a.gathered += len(data)
		w.gathered += len(data)
	}
	w.flush(a)
}

// flush sends a if it is complete.
func (w *replyWriter) flush(a *answer) {
	if a.missing > 0 || len(a.replies) == 0 {
		return
	}
	w.gathered -= a.gathered
	if a.batch {
		w.out.put(slices.Concat([]byte("["), bytes.Join(a.replies, []byte(",")), []byte("]\n")))
	} else {
		w.out.put(append(a.replies[0], '\n'))
	}
}

// outstanding reports whether a reply is due, and gives up on the questions that are open.
func (w *replyWriter) outstanding() (due bool, unanswered []jsonrpc.Message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for id := range w.questions {
		unanswered = append(unanswered, door.Unanswered(id))
	}
	clear(w.questions)
	return len(w.pending) > 0, unanswered
}
