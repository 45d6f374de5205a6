package mcpbridge_test

import (
	"context"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type pantry struct{ jars map[string]int }

type stockInput struct {
	Item  string `json:"item" validate:"required,max=40" jsonschema_description:"What is in the jars."`
	Count int    `json:"count" validate:"required,min=1,max=12"`
}

type stock struct {
	Jars map[string]int `json:"jars"`
}

func (p *pantry) add(_ context.Context, in stockInput) (stock, error) {
	p.jars[in.Item] += in.Count
	return stock{p.jars}, nil
}

func (p *pantry) list(context.Context, struct{}) (stock, error) { return stock{p.jars}, nil }

func Example() {
	cook := router.Guard(func(c router.Caller) error {
		if c.Role != "cook" {
			return router.Errorf(router.Forbidden, "only a cook may do that")
		}
		return nil
	})
	p := &pantry{jars: map[string]int{}}
	r, err := router.New(router.Routes{
		"pantry": router.Routes{
			"list": router.Query(p.list, router.MCP("Count the jars of each item.")),
			"add":  router.Mutation(p.add, cook, router.MCP("Put jars on the shelf.")),
		},
	}, nil)
	if err != nil {
		log.Fatal(err)
	}
	server, err := mcpbridge.NewServer(r, &mcpbridge.Options{Name: "pantry"})
	if err != nil {
		log.Fatal(err)
	}

	// A real program would end with server.Run(ctx, &mcp.StdioTransport{}).
	ctx := router.WithCaller(context.Background(), router.Caller{Role: "cook"})
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, far, nil); err != nil {
		log.Fatal(err)
	}
	agent, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, near, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer agent.Close()

	for tool, err := range agent.Tools(ctx, nil) {
		if err != nil {
			panic(err)
		}
		fmt.Printf("%s: %s\n", tool.Name, tool.Description)
	}
	for _, count := range []int{3, 30} {
		result, _ := agent.CallTool(ctx, &mcp.CallToolParams{Name: "pantry_add", Arguments: stockInput{"jam", count}})
		fmt.Println(result.IsError, result.Content[0].(*mcp.TextContent).Text)
	}
	// Output:
	// pantry_add: Put jars on the shelf.
	// pantry_list: Count the jars of each item.
	// false {"jars":{"jam":3}}
	// true count: must be at most 12
}
