package mcpbridge_test

import (
	"context"
	"fmt"
	"math"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestProgressAlwaysGrowsAndEndsWithTheCall(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var finished context.Context
		server, err := newServer(t, router.Routes{"work": router.Query(func(ctx context.Context, _ struct{}) (int, error) {
			for _, p := range []router.Progress{{Total: 2, Message: "a"}, {Message: "b"}, {Done: math.NaN()}, {Done: 2, Total: 2}} {
				router.ReportProgress(ctx, p)
			}
			finished = ctx
			return 0, nil
		}, router.MCP("Works."))}, nil)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		session := connectWith(as(t, "reader"), t, server, "", &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
				got = append(got, fmt.Sprintf("%v %v/%v %s", req.Params.ProgressToken, req.Params.Progress, req.Params.Total, req.Params.Message))
			},
		})
		for _, meta := range []mcp.Meta{nil, {"progressToken": "t"}} {
			if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "work", Meta: meta}); err != nil {
				t.Fatal(err)
			}
		}
		router.ReportProgress(finished, router.Progress{Done: 3})
		synctest.Wait()
		if diff := cmp.Diff([]string{"t 0/2 a", "t 0.001/0 b", "t 2/2 "}, got); diff != "" {
			t.Error(diff)
		}
	})
}
