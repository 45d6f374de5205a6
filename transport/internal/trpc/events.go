package trpc

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

const (
	// streamWriteTimeout drops a client that has stopped reading. It can resume later.
	streamWriteTimeout = 30 * time.Second
	reconnectDelay     = time.Second
)

// An eventWriter writes server-sent events.
type eventWriter struct {
	mu       sync.Mutex
	response *echo.Response
	control  *http.ResponseController
}

func openEvents(response *echo.Response) *eventWriter {
	response.Header().Set(echo.HeaderContentType, "text/event-stream")
	response.Header().Set("X-Accel-Buffering", "no") // nginx would hold events back.
	_, _ = fmt.Fprintf(response, "retry: %d\n\n", reconnectDelay.Milliseconds())
	return &eventWriter{response: response, control: http.NewResponseController(response.Writer)}
}

// send writes one event, and reports whether the client is still there.
func (w *eventWriter) send(name, id string, data []byte) bool {
	var event []byte
	if name != "" {
		event = fmt.Appendf(event, "event: %s\n", name)
	}
	// A line break in an id or between JSON tokens would start a field of its own.
	if id != "" && !strings.ContainsAny(id, "\r\n\x00") {
		event = fmt.Appendf(event, "id: %s\n", id)
	}
	event = fmt.Appendf(event, "data: %s\n\n", bytes.Join(bytes.FieldsFunc(data, isLineBreak), nil))

	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.control.SetWriteDeadline(time.Now().Add(streamWriteTimeout))
	_, err := w.response.Write(event)
	return err == nil && w.control.Flush() == nil
}

func isLineBreak(r rune) bool { return r == '\r' || r == '\n' }

func (w *eventWriter) relay(ctx context.Context, updates door.Updates) error {
	for update, err := range updates {
		if err != nil {
			return err
		}
		var name string
		if update.Bookmark {
			name = "ping" // clients note its id, and show nothing
		}
		if ctx.Err() != nil || !w.send(name, update.ID, update.Data) {
			break
		}
	}
	return nil
}
