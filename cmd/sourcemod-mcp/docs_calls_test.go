package main

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var shownCall = regexp.MustCompile(`sourcemod-mcp call (\w+) '([^']*)'`)

// Only the tutorial's calls are run. Those of the other pages must at least fit their tools.
func TestDocsCallsFitTheirTools(t *testing.T) {
	t.Parallel()
	app, shown := realRouter(t), 0
	for _, page := range manualPages(t) {
		for _, call := range shownCall.FindAllStringSubmatch(pageText(t, page), -1) {
			shown++
			if err := checkCall(app.Router(), call[1], call[2]); err != nil {
				t.Errorf("%s: %s: %v", page, call[0], err)
			}
		}
	}
	if shown == 0 {
		t.Error("no call was found")
	}
}

func checkCall(r *router.Router, name, arguments string) error {
	tool, err := findTool(r, name)
	if err != nil {
		return err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(tool.InputSchema(), &schema); err != nil {
		return err
	}
	schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}} // as the router refuses an unknown name
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	var input any
	if err := json.Unmarshal([]byte(arguments), &input); err != nil {
		return err
	}
	return resolved.Validate(input)
}
