package router

import (
	"encoding/json"
	"testing"

	"github.com/invopop/jsonschema"
)

func TestASchemaIsEncodedAsTheLibraryWould(t *testing.T) {
	t.Parallel()
	type inner struct {
		Tagged string `json:"a<b" jsonschema:"example=x,default=y,minLength=0" jsonschema_extras:"x-mcp-header=Region"`
		Either any    `json:"either" jsonschema:"oneof_type=string;array"`
		Any    any    `json:"any"`
	}
	type outer struct {
		List  []inner          `json:"list" jsonschema_description:"Says \"<é>\"."`
		Map   map[string]inner `json:"map"`
		Empty struct{}         `json:"empty"`
		Zero  int              `json:"zero" jsonschema:"default=0,enum=0,enum=1"`
	}
	for _, schema := range []*jsonschema.Schema{
		jsonschema.Reflect(outer{}),
		(&jsonschema.Reflector{DoNotReference: true}).Reflect(outer{}),
		jsonschema.FalseSchema,
		{},
		{Required: []string{}},
	} {
		want, err := json.Marshal(schema)
		if got := encodeSchema(schema); err != nil || string(got) != string(want) {
			t.Errorf("got  %s\nwant %s (%v)", got, want, err)
		}
	}
}
