package web

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

// A callConn is the SDK's connection for one call of a session. It answers with
// plain JSON, unless progress or a question comes first and needs an event stream.
type callConn struct {
	sessions *sessions
	client   client
	// request ends when the client hangs up or has its answer.
	request context.Context
	// prefix starts the ids of this call's questions. The SDK counts from 1 on each
	// connection, so a late answer could otherwise pass for another call's.
	prefix   string
	incoming chan jsonrpc.Message

	mu       sync.Mutex
	response *echo.Response
	closed   chan struct{}
}

func newCallConn(c echo.Context, s *sessions, from client, call *jsonrpc.Request) *callConn {
	conn := &callConn{
		sessions: s, client: from, request: c.Request().Context(), prefix: rand.Text(),
		incoming: make(chan jsonrpc.Message, 1), response: c.Response(), closed: make(chan struct{}),
	}
	conn.incoming <- call
	return conn
}

func (c *callConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *callConn) SessionID() string { return c.client.session }

func (c *callConn) deliver(message jsonrpc.Message) {
	select {
	case c.incoming <- message:
	case <-c.closed:
	}
}

func (c *callConn) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.incoming:
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	}
}

func (c *callConn) Write(_ context.Context, message jsonrpc.Message) error {
	request, goesOn := message.(*jsonrpc.Request)
	switch {
	case !goesOn:
		defer c.Close()
	case request.IsCall():
		message = c.awaitAnswer(*request)
	case request.Method == methodCancelled:
		params, _ := json.Marshal(mcp.CancelledParams{RequestID: c.questionID(cancelledID(request)).Raw()})
		message = &jsonrpc.Request{Method: methodCancelled, Params: params}
	}
	data, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		c.send(data, goesOn)
	}
	return err
}

func (c *callConn) questionID(own jsonrpc.ID) jsonrpc.ID {
	id, _ := jsonrpc.MakeID(fmt.Sprint(c.prefix, own.Raw())) // A string is always an id.
	return id
}

// awaitAnswer returns the question as the client is to get it.
func (c *callConn) awaitAnswer(question jsonrpc.Request) *jsonrpc.Request {
	own := question.ID
	question.ID = c.questionID(own)
	about := topic{client: c.client, question: question.ID}
	c.sessions.inFlight.Store(about, func(message jsonrpc.Message) {
		answer := *message.(*jsonrpc.Response)
		answer.ID = own
		c.deliver(&answer)
	})
	context.AfterFunc(c.request, func() {
		c.sessions.inFlight.Delete(about)
		c.deliver(door.Unanswered(own))
	})
	return &question
}

// send ignores a client that has hung up, whose call must go on.
func (c *callConn) send(data []byte, goesOn bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch w := c.response; {
	case w == nil:
	case !goesOn && !w.Committed:
		w.Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
		_, _ = w.Write(data)
	default:
		w.Header().Set(echo.HeaderContentType, eventStream)
		w.Header().Set("X-Accel-Buffering", "no") // nginx would hold events back.
		_, _ = fmt.Fprintf(w, "event: message\ndata: %s\n\n", data)
		_ = http.NewResponseController(w.Writer).Flush()
	}
}

func (c *callConn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.response != nil {
		c.response = nil
		close(c.closed)
	}
	return nil
}
