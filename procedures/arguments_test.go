package procedures_test

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/moment"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func schemaOf(t *testing.T, raw json.RawMessage) *jsonschema.Schema {
	t.Helper()
	schema := &jsonschema.Schema{}
	if err := json.Unmarshal(raw, schema); err != nil {
		t.Fatal(err)
	}
	return schema
}

func toolsOf(app *apptest.App) []*router.Procedure {
	return slices.DeleteFunc(app.Router().Procedures(), func(p *router.Procedure) bool { return !p.IsTool() })
}

// sampleOf returns some value that the schema takes.
func sampleOf(schema *jsonschema.Schema) any {
	switch {
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Type == "array":
		return []any{sampleOf(schema.Items)}
	}
	return map[string]any{"string": "a", "integer": 1, "boolean": true}[schema.Type]
}

func TestNoToolRefusesAClientThatFillsInEveryField(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	zeros := map[string]any{"string": "", "integer": 0, "number": 0, "boolean": false, "array": []any{}, "object": args{}}
	for _, p := range toolsOf(app) {
		schema := schemaOf(t, p.InputSchema())
		plain, filled := args{}, args{}
		for name, property := range schema.Properties.FromOldest() {
			if filled[name] = zeros[property.Type]; slices.Contains(schema.Required, name) {
				filled[name], plain[name] = sampleOf(property), sampleOf(property)
			}
		}
		_, err := app.Try(p.Path(), filled)
		if err == nil || router.AsError(err).Code != router.BadRequest {
			continue
		}
		if _, plainErr := app.Try(p.Path(), plain); plainErr == nil || plainErr.Error() != err.Error() {
			t.Errorf("%s refuses %v with %q, but gives %v for %v", p.Path(), filled, err, plainErr, plain)
		}
	}
}

func TestNoDescriptionStatesANumberAsTheDefault(t *testing.T) {
	t.Parallel()
	inProse := regexp.MustCompile(`(?i)default(:| is|s to)? \d|\d by default`)
	for _, p := range apptest.Offline(t).Router().Procedures() {
		for name, property := range schemaOf(t, p.InputSchema()).Properties.FromOldest() {
			if inProse.MatchString(property.Description) {
				t.Errorf("%s: give %s a default tag in place of %q", p.Path(), name, property.Description)
			}
		}
	}
}

func TestEverySinceAndUntilTakesAnAge(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	for _, p := range app.Router().Procedures() {
		for _, field := range reflect.VisibleFields(p.InputType()) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if (name == "since" || name == "until") && field.Type != reflect.TypeFor[moment.Time]() && p.Path() != "get_handles" {
				t.Errorf("%s: %s must be a moment.Time", p.Path(), name)
			}
		}
	}
	// Its since also takes a snapshot's id.
	app.Refuses("get_handles", args{"since": "2h"}, router.NotFound, "no snapshot was taken since 2h")
}
