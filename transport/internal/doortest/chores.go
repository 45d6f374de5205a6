package doortest

import (
	"context"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Chores returns the tools that do more than answer. sweep reports progress,
// holds like the board's own, and returns its name. clear returns a person's answer.
func (b *Board) Chores(middleware ...router.Middleware) *router.Router {
	sweep := func(ctx context.Context, in struct{}) (string, error) {
		router.ReportProgress(ctx, router.Progress{Done: 1, Total: 2, Message: "sweeping"})
		return b.hold(ctx, in)
	}
	ask := func(ctx context.Context, _ struct{}) (router.Answer, error) {
		if !router.HasAsker(ctx) {
			return "no agent", nil
		}
		return router.Ask(ctx, "Clear "+b.name+"?"), nil
	}
	return must(router.New(router.Routes{
		"sweep":   router.Mutation(sweep, router.MCP("Sweep.")),
		"running": router.Query(func(context.Context, struct{}) (bool, error) { return !b.Idle(), nil }, router.MCP("Say whether a sweep runs.")),
		"clear":   router.Mutation(ask, router.MCP("Clear.")),
	}, &router.Options{Middleware: middleware, Logger: Quiet}))
}

// CheckChores connects to a door that ends at b's chores, and checks that progress
// comes while a call runs, that cancelling ends it, and that a person is asked.
func (b *Board) CheckChores(t *testing.T, version string, door mcp.Transport) {
	t.Helper()
	seen := make(chan string, 1)
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
			seen <- fmt.Sprint(req.Params.Message, " ", req.Params.Progress, " of ", req.Params.Total)
		},
		ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": req.Params.Message == "Clear "+b.name+"?"}}, nil
		},
	}).Connect(t.Context(), door, &mcp.ClientSessionOptions{ProtocolVersion: version}))
	defer session.Close()

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		_, _ = session.CallTool(ctx, &mcp.CallToolParams{Name: "sweep", Meta: mcp.Meta{"progressToken": 1}})
	}()
	<-b.Held
	Eventually(t, "progress comes", func() bool { return len(seen) > 0 })
	if got := <-seen; got != "sweeping 1 of 2" {
		t.Errorf("the progress is %q", got)
	}
	cancel()
	Eventually(t, "the call has ended", b.Idle)

	result := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: "clear"}))
	if got := result.Content[0].(*mcp.TextContent).Text; got != "approved" {
		t.Errorf("the answer is %q", got)
	}
}
