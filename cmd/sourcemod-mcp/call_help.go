package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/doc/comment"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/invopop/jsonschema"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// printHelp describes the tool in `call TOOL --help`, and otherwise the command.
func printHelp(options kong.HelpOptions, line *kong.Context) error {
	named := slices.IndexFunc(line.Path, func(step *kong.Path) bool { return step.Positional != nil && step.Positional.Name == "tool" })
	if named < 0 {
		return kong.DefaultHelpPrinter(options, line)
	}
	// Every config has the same tools, so help needs none.
	return withIdleApp(context.Background(), &terminal{log: slog.Default()}, procedures.Config{}, func(app *procedures.App) error {
		tool, err := findTool(app.Router(), line.Value(line.Path[named]).String())
		if err != nil {
			return err
		}
		return printToolHelp(line.Stdout, tool)
	})
}

func printToolHelp(out io.Writer, tool *router.Procedure) error {
	var input, output jsonschema.Schema
	if err := errors.Join(json.Unmarshal(tool.InputSchema(), &input), json.Unmarshal(tool.OutputSchema(), &output)); err != nil {
		return err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Usage: %s call %s [JSON] [--config=CONFIG]\n\n%s", program, tool.ToolName(), wrap("", tool.Description()))
	if input.Properties.Len() > 0 {
		text.WriteString("\nThe JSON object's fields (? marks what is optional):\n")
	}
	for name, field := range input.Properties.FromOldest() {
		fmt.Fprintf(&text, "  %s (%s%s)\n%s", fieldName(&input, name), typeOf(field), defaultOf(field), wrap("      ", field.Description))
	}
	result := shapeOf(&output)
	if output.Type == "string" {
		result = "plain text"
	}
	_, err := io.WriteString(out, text.String()+"\n"+wrap("", "Returns "+result+"."))
	return err
}

// wrap breaks text into indented lines that fit a terminal.
func wrap(indent, text string) string {
	paragraph := &comment.Paragraph{Text: []comment.Text{comment.Plain(text)}}
	return string((&comment.Printer{TextPrefix: indent}).Text(&comment.Doc{Content: []comment.Block{paragraph}}))
}

func fieldName(parent *jsonschema.Schema, name string) string {
	if slices.Contains(parent.Required, name) {
		return name
	}
	return name + "?"
}

func typeOf(s *jsonschema.Schema) string {
	switch {
	case len(s.Enum) > 0:
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Enum), "[]"), " ", ", ")
	case s.Items != nil && s.MaxItems != nil:
		return fmt.Sprintf("list of %s, at most %d items", typeOf(s.Items), *s.MaxItems)
	case s.Items != nil:
		return "list of " + typeOf(s.Items)
	case s.MaxLength != nil:
		return fmt.Sprintf("string ≤ %d characters", *s.MaxLength)
	case s.Maximum != "":
		return s.Type + " ≤ " + s.Maximum.String()
	case s.Type == "":
		return "JSON"
	}
	return s.Type
}

func defaultOf(s *jsonschema.Schema) string {
	if s.Default == nil {
		return ""
	}
	return fmt.Sprintf(", default %v", s.Default)
}

// shapeOf outlines an object or a list as {a, b?[{c}]}, and gives nothing for a plain value.
func shapeOf(s *jsonschema.Schema) string {
	if s.Items != nil {
		return "[" + shapeOf(s.Items) + "]"
	}
	if s.Properties.Len() == 0 {
		return ""
	}
	var fields []string
	for field := s.Properties.Oldest(); field != nil; field = field.Next() {
		if field.Key == "brief" { // the same in every tool
			fields = append(fields, "brief?")
			continue
		}
		fields = append(fields, fieldName(s, field.Key)+shapeOf(field.Value))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
