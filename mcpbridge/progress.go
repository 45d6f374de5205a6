package mcpbridge

import (
	"context"
	"math"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// leastProgress is added to a report that has come no further than the last, which MCP forbids.
const leastProgress = 0.001

// relayProgress sends a handler's reports to the client, if it asked for them, until stop is called.
func relayProgress(ctx context.Context, req *mcp.CallToolRequest) (_ context.Context, stop func()) {
	token := req.Params.GetProgressToken()
	if token == nil {
		return ctx, func() {}
	}
	var (
		mu      sync.Mutex
		stopped bool
		last    = math.Inf(-1)
	)
	listen := func(p router.Progress) {
		mu.Lock()
		defer mu.Unlock()
		// JSON has no way to write what a division by zero gives.
		if sum := p.Done + p.Total; stopped || math.IsNaN(sum) || math.IsInf(sum, 0) {
			return
		}
		if p.Done <= last {
			p.Done = last + leastProgress
		}
		last = p.Done
		// A client that has gone is no reason to stop the call.
		_ = req.Session.NotifyProgress(ctx,
			&mcp.ProgressNotificationParams{ProgressToken: token, Progress: p.Done, Total: p.Total, Message: p.Message})
	}
	return router.WithProgress(ctx, listen), func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
	}
}
