package procedures_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
)

// smallResults says why each of these stays under 8 KB, although its type would let it grow.
var smallResults = map[string]string{
	"bridge_status": "one problem of each kind, and a ping",
	"servers_list":  "a short row for each server in the config",
	"moderate":      "what one command of ours prints",
	"admins_set":    "one admin",
	"cvar_set":      "what one command of ours prints",
	"server_power":  "the last 2,000 bytes of what its command prints",
	"get_rest":      "it is the way to the rest, and pages",
}

// canGrow reports whether a result holds a list, free-form data or console output.
func canGrow(schema *jsonschema.Schema) bool {
	if schema.Type == "array" || schema.Type == "" && schema.AnyOf == nil || schema.Type == "object" && schema.Properties.Len() == 0 {
		return true
	}
	for name, property := range schema.Properties.FromOldest() {
		if name == "output" || canGrow(property) {
			return true
		}
	}
	return slices.ContainsFunc(schema.AnyOf, canGrow)
}

func TestEveryToolWithALargeResultTakesBrief(t *testing.T) {
	t.Parallel()
	for _, p := range toolsOf(apptest.Offline(t)) {
		output := schemaOf(t, p.OutputSchema())
		isText := output.Type == "string"
		option, _ := p.InputType().FieldByName("Option")
		if option.Type != reflect.TypeFor[brief.Option]() {
			if (isText || canGrow(output)) && smallResults[p.ToolName()] == "" {
				t.Errorf("%s can return much: embed brief.Option in its input, or say in smallResults why it cannot", p.Path())
			}
			continue
		}
		if !isText && output.Properties.Value("brief") == nil {
			t.Errorf("%s: embed brief.Result in its result", p.Path())
		}
		if !strings.HasSuffix(p.Description(), brief.Advice) && !strings.HasSuffix(p.Description(), brief.TextAdvice) {
			t.Errorf("%s: end its description with brief.Advice", p.Path())
		}
	}
}

func TestTheVerdictComesFirst(t *testing.T) {
	t.Parallel()
	for _, p := range toolsOf(apptest.Offline(t)) {
		fields := slices.Collect(schemaOf(t, p.OutputSchema()).Properties.KeysFromOldest())
		if slices.Index(fields, "ok") > 0 {
			t.Errorf("%s: ok must come first in %s", p.Path(), fields)
		}
		if slices.Contains(fields, "brief") && slices.Index(fields, "error") > 1 {
			t.Errorf("%s: the result can be long, so error must follow ok in %s", p.Path(), fields)
		}
	}
}
