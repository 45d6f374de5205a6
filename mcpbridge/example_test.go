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

// Put this check in a test of your own routes: it finds, before any client does,
// two paths that give one name, and every schema that clients refuse.
func ExampleNewServer_collision() {
	p := &pantry{}
	r, err := router.New(router.Routes{
		"pantry":      router.Routes{"list": router.Query(p.list, router.MCP("Count the jars."))},
		"pantry_list": router.Query(p.list, router.MCP("Count them again.")),
	}, nil)
	if err != nil {
		log.Fatal(err)
	}
	_, err = mcpbridge.NewServer(r, nil)
	fmt.Println(err)
	// Output: pantry.list and pantry_list both give the tool name pantry_list
}

// agentFor returns a client of a server for routes.
func agentFor(routes router.Routes, opts *mcpbridge.Options, client *mcp.ClientOptions) *mcp.ClientSession {
	r, err := router.New(routes, nil)
	if err != nil {
		log.Fatal(err)
	}
	server, err := mcpbridge.NewServer(r, opts)
	if err != nil {
		log.Fatal(err)
	}
	ctx := router.WithCaller(context.Background(), router.Caller{Name: "cook"})
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, far, nil); err != nil {
		log.Fatal(err)
	}
	agent, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, client).Connect(ctx, near, nil)
	if err != nil {
		log.Fatal(err)
	}
	return agent
}

func Example_prompt() {
	type dinnerInput struct {
		Dish string `json:"dish" validate:"required" jsonschema_description:"What to cook."`
	}
	dinner := func(_ context.Context, in dinnerInput) (string, error) {
		return "Use pantry_list to see what is missing for " + in.Dish + ".", nil
	}
	agent := agentFor(router.Routes{"plan_dinner": router.Query(dinner, router.Prompt("Plan a dinner."))}, nil, nil)
	defer agent.Close()

	prompt, _ := agent.GetPrompt(context.Background(), &mcp.GetPromptParams{Name: "plan_dinner", Arguments: map[string]string{"dish": "soup"}})
	fmt.Println(prompt.Messages[0].Content.(*mcp.TextContent).Text)
	// Output: Use pantry_list to see what is missing for soup.
}

func Example_approval() {
	empty := func(ctx context.Context, _ struct{}) (string, error) {
		if answer := router.Ask(ctx, "Throw away all 12 jars?"); answer != router.Approved {
			return "", router.Errorf(router.Forbidden, "nothing was thrown away: %s", answer)
		}
		return "The pantry is empty.", nil
	}
	person := func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		fmt.Println(req.Params.Message)
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, nil
	}
	agent := agentFor(router.Routes{"empty": router.Mutation(empty, router.MCP("Empty the pantry."))}, nil, &mcp.ClientOptions{ElicitationHandler: person})
	defer agent.Close()

	result, _ := agent.CallTool(context.Background(), &mcp.CallToolParams{Name: "empty"})
	fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	// Output:
	// Throw away all 12 jars?
	// The pantry is empty.
}

func ExampleOptions_extend() {
	agent := agentFor(nil, &mcpbridge.Options{
		Configure: func(sdk *mcp.ServerOptions) {
			sdk.CompletionHandler = func(context.Context, *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
				return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{"soup"}}}, nil
			}
		},
		Extend: func(server *mcp.Server) {
			server.AddResource(&mcp.Resource{Name: "rules", URI: "pantry:rules"}, func(ctx context.Context, _ *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
				caller, _ := router.CallerFrom(ctx)
				return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "Close the door, " + caller.Name + "."}}}, nil
			})
		},
	}, nil)
	defer agent.Close()

	rules, _ := agent.ReadResource(context.Background(), &mcp.ReadResourceParams{URI: "pantry:rules"})
	fmt.Println(rules.Contents[0].Text)
	fmt.Println("completes:", agent.InitializeResult().Capabilities.Completions != nil)
	// Output:
	// Close the door, cook.
	// completes: true
}
