package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type callCommand struct {
	Tool   string `arg:"" help:"A tool's name, such as bridge_status."`
	JSON   string `arg:"" optional:"" name:"json" help:"Its arguments as one JSON object, or - to read them from stdin."`
	Config string `placeholder:"CONFIG" help:"${config_help}"`
}

func (c *callCommand) Run(ctx context.Context, term *terminal) error {
	input := []byte(c.JSON)
	if c.JSON == "-" {
		var err error
		if input, err = io.ReadAll(term.in); err != nil {
			return fmt.Errorf("reading the arguments: %w", err)
		}
		input = bytes.TrimPrefix(input, []byte("\uFEFF")) // as Windows editors save a file
	}
	return withApp(ctx, term, c.Config, func(app *procedures.App, _ procedures.Config) error {
		tool, err := findTool(app.Router(), c.Tool)
		if err != nil {
			return err
		}
		ctx, eraseProgress := showProgress(router.WithCaller(ctx, app.Owner("cli")), term.err)
		result, err := app.Router().Call(ctx, tool.Path(), input)
		eraseProgress()
		if err != nil {
			return err
		}
		return printResult(term.out, result)
	})
}

func findTool(r *router.Router, tool string) (*router.Procedure, error) {
	var names []string
	for _, p := range r.Procedures() {
		if !p.IsTool() {
			continue
		}
		name := p.ToolName()
		if name == tool {
			return p, nil
		}
		names = append(names, name)
	}
	return nil, fmt.Errorf("there is no tool named %q; the tools are %s", tool, strings.Join(names, ", "))
}

// printResult writes text as it is and anything else as JSON. A result with
// ok: false is a failure, so that scripts can rely on the exit code.
func printResult(out io.Writer, result json.RawMessage) error {
	var text string
	if json.Unmarshal(result, &text) == nil {
		_, err := io.WriteString(out, text)
		return err
	}

	var indented bytes.Buffer
	if err := json.Indent(&indented, result, "", "  "); err != nil {
		return err
	}
	if _, err := fmt.Fprintln(out, indented.String()); err != nil {
		return err
	}
	var outcome struct{ OK *bool }
	if json.Unmarshal(result, &outcome) == nil && outcome.OK != nil && !*outcome.OK {
		return errReported
	}
	return nil
}
