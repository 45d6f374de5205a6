// Package stdio is the door for an MCP client that starts the program itself.
package stdio

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

// Serve serves r's tools to one client until in or ctx ends.
func Serve(ctx context.Context, r *router.Router, caller router.Caller, opts *mcpbridge.Options, in io.Reader, out io.Writer) error {
	server, err := mcpbridge.NewServer(r, opts)
	if err != nil {
		return err
	}
	server.AddReceivingMiddleware(door.Bounding(func(call context.Context) (context.Context, context.CancelFunc) { return door.EndingWith(call, ctx) }))
	err = server.Run(router.WithCaller(ctx, caller), &lineConn{
		in:       bufio.NewReader(in),
		replies:  newReplyWriter(out),
		incoming: make(chan jsonrpc.Message),
		closed:   make(chan struct{}),
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// A lineConn is JSON-RPC with a message on each line. The SDK's own ends at the
// first bad line, and drops the replies that are due when its input ends.
type lineConn struct {
	in        *bufio.Reader
	replies   *replyWriter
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
		line, err := readLine(c.in)
		if errors.Is(err, errLineTooLong) {
			c.replies.refuse(jsonrpc.CodeInvalidRequest, err.Error())
			continue
		}
		c.readErr = err
		for _, message := range c.replies.admit(line) {
			select {
			case c.incoming <- message:
			case <-c.closed:
				c.readErr = io.EOF
				return
			}
		}
	}
	for c.replies.due() {
		select {
		case <-c.replies.settled:
		case <-c.closed:
			return
		}
	}
}

var errLineTooLong = fmt.Errorf("the line is longer than the limit of %d MiB", door.MaxMessageBytes>>20)

// readLine reads through the next newline, and keeps no more than the limit in memory.
func readLine(in *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		part, err := in.ReadSlice('\n')
		if len(line) <= door.MaxMessageBytes {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case len(line) > door.MaxMessageBytes:
			return nil, errLineTooLong
		default:
			return line, err
		}
	}
}

func (c *lineConn) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-c.incoming:
		if !ok {
			return nil, c.readErr
		}
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	}
}

func (c *lineConn) Write(_ context.Context, message jsonrpc.Message) error {
	return c.replies.write(message)
}

// DropResponse is how the SDK says that the client canceled a request, and so wants no reply.
func (c *lineConn) DropResponse(id jsonrpc.ID) { c.replies.canceled.Store(id, true) }

func (c *lineConn) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return nil
}

func (c *lineConn) SessionID() string { return "" }
