// Package stdio is the door for an MCP client that starts the program itself.
package stdio

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

// farewellTime is how long a client has to read the last replies once the server must stop.
const farewellTime = time.Second

// Serve serves r's tools to one client until in or ctx ends.
func Serve(ctx context.Context, r *router.Router, caller router.Caller, opts *mcpbridge.Options, in io.Reader, out io.Writer) error {
	server, err := mcpbridge.NewServer(r, opts)
	if err != nil {
		return err
	}
	server.AddReceivingMiddleware(door.Bounding(func(call context.Context) (context.Context, context.CancelFunc) { return door.EndingWith(call, ctx) }))
	replies, shortcut := newOutbox(out), newShortcut()
	server.AddReceivingMiddleware(shortcut.middleware)
	err = server.Run(router.WithCaller(ctx, caller), &lineConn{
		in:       bufio.NewReader(in),
		out:      replies,
		replies:  newReplyWriter(replies),
		shortcut: shortcut,
		pace:     newPace(),
		incoming: make(chan jsonrpc.Message),
		closed:   make(chan struct{}),
	})
	if !replies.await(0, ctx.Done()) {
		farewell, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
		defer cancel()
		replies.await(0, farewell.Done())
	}
	if ctx.Err() != nil {
		return nil
	}
	return cmp.Or(replies.failure(), err)
}

// A lineConn is JSON-RPC with a message on each line. The SDK's own ends at the
// first bad line, and drops the replies that are due when its input ends.
type lineConn struct {
	in        *bufio.Reader
	out       *outbox
	replies   *replyWriter
	shortcut  *shortcut
	pace      *pace
	incoming  chan jsonrpc.Message
	readErr   error // set before incoming is closed
	closed    chan struct{}
	closeOnce sync.Once
}

func (c *lineConn) Connect(context.Context) (mcp.Connection, error) {
	go c.readLines()
	return c, nil
}

func (c *lineConn) readLines() {
	defer close(c.incoming)
	for c.readErr == nil {
		if !c.out.await(maxUnsentBytes, c.closed) {
			c.readErr = io.EOF
			return
		}
		var line []byte
		var tooLong *outline
		if line, tooLong, c.readErr = readLine(c.in); tooLong != nil {
			c.replies.refuse(tooLong.requestID(), jsonrpc.CodeInvalidRequest,
				fmt.Sprintf("the line is longer than the limit of %d MiB", door.MaxMessageBytes>>20))
		} else if !c.deliver(c.replies.admit(line)) {
			c.readErr = io.EOF
			return
		}
		// A read of stdin blocks its thread, and the call would wait for another thread to wake up and take it.
		runtime.Gosched()
	}
	c.awaitReplies()
}

// deliver hands messages to the SDK no faster than the client reads, and reports false if the connection has ended.
func (c *lineConn) deliver(messages []jsonrpc.Message) bool {
	for _, message := range messages {
		request, ok := message.(*jsonrpc.Request)
		if ok && request.IsCall() && (!c.pace.start(request.ID, c.closed) || !c.out.await(maxUnsentBytes, c.closed)) {
			return false
		}
		select {
		case c.incoming <- message:
		case <-c.closed:
			return false
		}
	}
	return true
}

// awaitReplies lets the calls finish after the input has ended. No answer can come to their questions.
func (c *lineConn) awaitReplies() {
	for due, unanswered := c.replies.outstanding(); due && c.deliver(unanswered); due, unanswered = c.replies.outstanding() {
		select {
		case <-c.replies.settled:
		case <-c.closed:
			return
		}
	}
}

// readLine reads through the next newline. Of a line past the limit it keeps only the outline.
func readLine(in *bufio.Reader) (line []byte, tooLong *outline, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = in.ReadSlice('\n'); tooLong != nil {
			tooLong.add(part)
		} else if line = append(line, part...); len(line) > door.MaxMessageBytes {
			line, tooLong = nil, outlineOf(line)
		}
	}
	return line, tooLong, err
}

func (c *lineConn) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-c.incoming:
		if !ok {
			return nil, c.readErr
		}
		return message, nil
	case <-c.out.broken:
		return nil, c.out.err
	case <-c.closed:
		return nil, io.EOF
	}
}

func (c *lineConn) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := c.encode(message)
	if response, ok := message.(*jsonrpc.Response); ok {
		defer c.pace.finish(response.ID, len(data))
	}
	if err == nil {
		c.replies.write(message, data)
	}
	return err
}

// encode takes a result as it is, because the SDK has just encoded it.
func (c *lineConn) encode(message jsonrpc.Message) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil || len(response.Result) == 0 {
		return jsonrpc.EncodeMessage(message)
	}
	id, err := json.Marshal(response.ID.Raw())
	pieces := append([][]byte{[]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`)}, c.shortcut.redeem(response.Result)...)
	line := bytes.Join(append(pieces, []byte("}\n")), nil)
	return line[:len(line)-1], err // with room to end the line
}

// DropResponse is how the SDK says that the client canceled a request, and so wants no reply.
func (c *lineConn) DropResponse(id jsonrpc.ID) { c.replies.canceled.Store(id, true) }

func (c *lineConn) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return nil
}

func (c *lineConn) SessionID() string { return "" }
