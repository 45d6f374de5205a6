package transport

import (
	"context"
	"io"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/stdio"
)

// ServeStdio serves r's tools to one MCP client, whose calls are made as
// caller. A malformed line gets an error in reply, and serving goes on.
//
// It returns nil once in has ended and every request has been answered, or
// once ctx has ended, which cancels the calls in flight. A Read or Write that
// is then still blocked is left to finish by itself. While the client does not
// read its replies, no further request is taken.
func ServeStdio(ctx context.Context, r *router.Router, caller router.Caller, opts *mcpbridge.Options, in io.Reader, out io.Writer) error {
	return stdio.Serve(ctx, r, caller, opts, in, out)
}
