package peers

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	markmcp "github.com/mark3labs/mcp-go/mcp"
	markserver "github.com/mark3labs/mcp-go/server"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	goodInput = `{"name":"widget","limit":5}`
	badInput  = `{"name":"widget","limit":501}`
	handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`
)

type lookupInput struct {
	Name  string `json:"name" validate:"required,max=63"`
	Limit int    `json:"limit" validate:"omitempty,min=1,max=500"`
}

type lookupResult struct {
	Found string `json:"found"`
	Count int    `json:"count"`
}

func lookup(_ context.Context, in lookupInput) (lookupResult, error) {
	return lookupResult{in.Name, in.Limit}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ourRouter(opts ...router.Option) *router.Router {
	return must(router.New(router.Routes{"lookup": router.Query(lookup, append(opts, router.Public(), router.MCP("Look up."))...)}, nil))
}

// markServer validates against the very schema that the router makes.
func markServer() *markserver.MCPServer {
	server := markserver.NewMCPServer("peer", "1", markserver.WithInputSchemaValidation())
	server.AddTool(markmcp.NewToolWithRawSchema("lookup", "Look up.", ourRouter().Procedures()[0].InputSchema()),
		markmcp.NewStructuredToolHandler(func(ctx context.Context, _ markmcp.CallToolRequest, in lookupInput) (lookupResult, error) {
			return lookup(ctx, in)
		}))
	return server
}

// bareServer is go-sdk with no router and the rules written by hand: the least that ours could cost.
func bareServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "bare", Version: "1"}, nil)
	server.AddTool(&mcp.Tool{Name: "lookup", InputSchema: ourRouter().Procedures()[0].InputSchema()},
		func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			result, ok := lookupByHand(ctx, req.Params.Arguments)
			if !ok {
				return &mcp.CallToolResult{IsError: true}, nil
			}
			output := json.RawMessage(must(json.Marshal(result)))
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(output)}}, StructuredContent: output}, nil
		})
	return server
}

func lookupByHand(ctx context.Context, input []byte) (lookupResult, bool) {
	var in lookupInput
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&in) != nil || in.Name == "" || len(in.Name) > 63 || in.Limit < 0 || in.Limit > 500 {
		return lookupResult{}, false
	}
	return must(lookup(ctx, in)), true
}

func toolCall(id int, input string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"lookup","arguments":%s}}`+"\n", id, input)
}

// A contender starts a server, and returns a function that sends it one input and gives the reply.
type contender struct {
	name  string
	start func(b *testing.B) (call func(input string) []byte)
}

// callsPerTurn is few enough that a change in the machine's pace hits every contender alike.
const callsPerTurn = 200

// race has the contenders take turns, having checked that each validates. It
// reports each one's time for a call, and as a multiple of the first one's.
func race(b *testing.B, contenders ...contender) {
	calls, spent := make([]func(string) []byte, len(contenders)), make([]time.Duration, len(contenders))
	for i, c := range contenders {
		calls[i] = c.start(b)
		if reply := calls[i](badInput); bytes.Contains(reply, []byte(`"found"`)) {
			b.Fatalf("%s accepted a bad input: %s", c.name, reply)
		}
	}
	for b.Loop() {
		for i, call := range calls {
			start := time.Now()
			for range callsPerTurn {
				if reply := call(goodInput); !bytes.Contains(reply, []byte(`{"found":"widget","count":5}`)) {
					b.Fatalf("%s gave a wrong reply: %s", contenders[i].name, reply)
				}
			}
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, c := range contenders {
		b.ReportMetric(spent[i].Seconds()*1e6/float64(b.N*callsPerTurn), c.name+"-µs")
		if i > 0 {
			b.ReportMetric(float64(spent[i])/float64(spent[0]), c.name+"-x")
		}
	}
}
