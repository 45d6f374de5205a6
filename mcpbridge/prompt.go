package mcpbridge

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/invopop/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func isPrompt(p *router.Procedure) bool {
	_, ok := p.Prompt()
	return ok
}

func describePrompt(p *router.Procedure) (*mcp.Prompt, error) {
	name := p.ToolName()
	description, _ := p.Prompt()
	if err := checkText(name, description); err != nil {
		return nil, err
	}
	// This type keeps the fields in order, and some clients take a prompt's arguments by position.
	var input, output jsonschema.Schema
	if err := errors.Join(json.Unmarshal(p.InputSchema(), &input), json.Unmarshal(p.OutputSchema(), &output)); err != nil {
		return nil, err
	}
	if p.Kind() != router.KindQuery || output.Type != "string" {
		return nil, errors.New("a prompt must be a query that returns a string")
	}
	listing := &mcp.Prompt{Name: name, Title: title(name), Description: description}
	for field, schema := range input.Properties.FromOldest() {
		listing.Arguments = append(listing.Arguments,
			&mcp.PromptArgument{Name: field, Description: schema.Description, Required: slices.Contains(input.Required, field)})
	}
	return listing, nil
}

func promptHandler(r *router.Router, prompt offer[*mcp.Prompt]) mcp.PromptHandler {
	return func(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		var arguments json.RawMessage
		if req.Params.Arguments != nil {
			arguments, _ = json.Marshal(req.Params.Arguments) // Strings always encode.
		}
		output, err := r.Call(ctx, prompt.procedure.Path(), arguments)
		if err != nil {
			return nil, protocolError(router.AsError(err))
		}
		return &mcp.GetPromptResult{
			Description: prompt.listing.Description,
			Messages:    []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: Text(output)}}},
		}, nil
	}
}

// protocolError is the only way in which a prompt can fail.
func protocolError(failure *router.Error) error {
	if failure.Code == router.Internal {
		return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: failure.Message}
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: failure.Message}
}
