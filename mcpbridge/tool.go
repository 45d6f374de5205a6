package mcpbridge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// ToolName returns the name that agents call p by: its path, with underscores for dots.
func ToolName(p *router.Procedure) string { return p.ToolName() }

type tool struct {
	procedure *router.Procedure
	listing   *mcp.Tool
}

// walk returns r's tools by name.
func walk(r *router.Router) (map[string]tool, error) {
	procedures := slices.DeleteFunc(r.Procedures(), func(p *router.Procedure) bool { return !p.IsTool() })
	listings, errs := make([]*mcp.Tool, len(procedures)), make([]error, len(procedures))
	// Making the schemas is most of a server's start-up. It recurses deeply, so a
	// goroutine for each tool would spend much of its time growing its stack.
	queue := make(chan int, len(procedures))
	for i := range procedures {
		queue <- i
	}
	close(queue)
	var describing sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		describing.Go(func() {
			for i := range queue {
				listings[i], errs[i] = describe(procedures[i])
			}
		})
	}
	describing.Wait()

	tools := map[string]tool{}
	for i, p := range procedures {
		name := p.ToolName()
		if other, taken := tools[name]; taken {
			errs[i] = fmt.Errorf("%s and %s both give the tool name %s", other.procedure.Path(), p.Path(), name)
		} else if errs[i] != nil {
			errs[i] = fmt.Errorf("%s: %w", p.Path(), errs[i])
		}
		tools[name] = tool{p, listings[i]}
	}
	return tools, errors.Join(errs...)
}

func describe(p *router.Procedure) (*mcp.Tool, error) {
	name := p.ToolName()
	if err := checkText(name, p.Description()); err != nil {
		return nil, err
	}
	if _, err := checkRoot("input", p.InputSchema()); err != nil {
		return nil, err
	}
	readOnly := p.Kind() == router.KindQuery
	listing := &mcp.Tool{
		Name:        name,
		Title:       strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "_", " "),
		Description: p.Description(),
		InputSchema: p.InputSchema(),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly, IdempotentHint: readOnly, DestructiveHint: new(!readOnly)},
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

func (t tool) handler(r *router.Router) mcp.ToolHandler {
	return func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		arguments := req.Params.Arguments
		if string(arguments) == "null" {
			// Some clients write omitted arguments this way.
			arguments = nil
		}
		result := &mcp.CallToolResult{}
		output, err := r.Call(ctx, t.procedure.Path(), arguments)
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

// Text returns a procedure's output as an agent reads it: a string as plain
// text, and anything else as its JSON.
func Text(output json.RawMessage) string {
	var text string
	if len(output) > 0 && output[0] == '"' && json.Unmarshal(output, &text) == nil {
		return text
	}
	return string(output)
}
