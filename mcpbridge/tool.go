package mcpbridge

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// ToolName is [router.Procedure.ToolName].
func ToolName(p *router.Procedure) string { return p.ToolName() }

func title(name string) string {
	return strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "_", " ")
}

func describeTool(p *router.Procedure) (*mcp.Tool, error) {
	name := p.ToolName()
	if err := checkText(name, p.Description()); err != nil {
		return nil, err
	}
	if _, err := checkRoot("input", p.InputSchema()); err != nil {
		return nil, err
	}
	listing := &mcp.Tool{
		Name:        name,
		Title:       title(name),
		Description: p.Description(),
		InputSchema: p.InputSchema(),
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    p.Kind() == router.KindQuery,
			IdempotentHint:  p.IsIdempotent(),
			DestructiveHint: new(p.IsDestructive()),
		},
	}
	// Only an object can be structured content; any other output is text alone.
	// Clients refuse a result that lacks what its schema promised, so one that may be null promises nothing.
	output, nullable := withoutNull(p.OutputSchema())
	isObject, err := checkRoot("output", output)
	if isObject && !nullable {
		listing.OutputSchema = p.OutputSchema()
	}
	return listing, err
}

func toolHandler(r *router.Router, p *router.Procedure, tools offers[*mcp.Tool], open *openQuestions) mcp.ToolHandler {
	return func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		arguments := req.Params.Arguments
		if string(arguments) == "null" {
			// Some clients write omitted arguments this way.
			arguments = nil
		}
		ctx, stopProgress := relayProgress(ctx, req)
		defer stopProgress()
		round := open.resume(ctx, req)
		output, err := r.Call(router.WithAsker(tools.offering(ctx), round.ask), p.Path(), arguments)
		if question := open.suspend(round); question != nil {
			return question, nil
		}
		result := &mcp.CallToolResult{}
		if err != nil {
			// The agent sees a flagged result and can mend its call; a protocol error would be hidden from it.
			result.SetError(err)
			return result, nil
		}
		result.Content = []mcp.Content{&mcp.TextContent{Text: Text(output)}}
		if bytes.HasPrefix(output, []byte("{")) {
			result.StructuredContent = output
		}
		return result, nil
	}
}

// withoutSchemas returns the listing that the SDK is given. It would parse the schemas
// at the start and for each call, only to find the arguments that are sent as HTTP headers.
func withoutSchemas(listing *mcp.Tool) *mcp.Tool {
	bare := *listing
	if bare.OutputSchema = nil; !bytes.Contains(listing.InputSchema.(json.RawMessage), []byte("x-mcp-header")) {
		bare.InputSchema = json.RawMessage(`{"type":"object"}`)
	}
	return &bare
}

// Text returns a procedure's output as an agent reads it: a string as plain
// text, and anything else as its JSON.
func Text(output json.RawMessage) string {
	if bytes.HasPrefix(output, []byte(`"`)) {
		// encoding/json would scan the text three times. This mends bad UTF-8 too, but reports it.
		if text, err := jsontext.AppendUnquote(nil, bytes.TrimSpace(output)); err == nil || json.Valid(output) {
			return string(text)
		}
	}
	return string(output)
}
