package router_test

import (
	"encoding/json"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// judge returns a schema validator that shares no code with the router.
func judge(t *testing.T, raw json.RawMessage) func(instance []byte) error {
	t.Helper()
	var schema jsonschema.Schema
	if err := json.Unmarshal(raw, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return func(instance []byte) error {
		var value any
		if err := json.Unmarshal(instance, &value); err != nil {
			return err
		}
		return resolved.Validate(value)
	}
}

type everyRule struct {
	place
	Name    string          `json:"name" validate:"required,max=3"`
	Agreed  bool            `json:"agreed" validate:"required"`
	Enabled *bool           `json:"enabled" validate:"required"`
	Offset  int             `json:"offset" validate:"required,gte=-1,lt=3"`
	Kind    string          `json:"kind" validate:"oneof=a abc"`
	First   line            `json:"first"`
	Text    *string         `json:"text" validate:"omitnil,gt=0,lt=3"`
	Code    string          `json:"code" validate:"omitempty,len=2"`
	Limit   int             `json:"limit" validate:"omitempty,min=1,max=2"`
	Level   int             `json:"level" validate:"omitempty,oneof=1 3"`
	Ratio   float64         `json:"ratio" validate:"omitempty,gt=0,lte=1.5"`
	Small   int8            `json:"small"`
	Count   uint            `json:"count"`
	Tags    []string        `json:"tags" validate:"omitempty,min=1,max=2,unique,dive,required"`
	Pair    [2]int          `json:"pair"`
	Lines   []*line         `json:"lines"`
	Second  *line           `json:"second"`
	Scores  map[string]int  `json:"scores" validate:"max=1,dive,min=1"`
	Extra   router.Object   `json:"extra"`
	Note    router.JSON     `json:"note"`
	Raw     json.RawMessage `json:"raw"`
	Loose   any             `json:"loose"`
}

// nearMisses sit on and beside every boundary in everyRule.
var nearMisses = strings.Fields(`null true false -129 -128 -2 -1 -0.0 0 0.5 1 1.0 1.5 1.6 2 3 3e0 127 128
	"" "a" "éé" "abc" "😀😀😀" "abcd" "abcdef" "1" "{}" "[]"
	[] [null] [""] ["a"] ["a","a"] ["a","b"] ["a","b","c"] [1] [1,2] [1,2,3] [{}] [{"item":"a"}]
	{} {"item":"a"} {"item":""} {"item":null} {"Item":"a"} {"item":"a","x":1} {"a":0} {"a":1} {"a":1,"b":1}`)

var everyRuleFields = strings.Fields(`shop name agreed enabled offset kind first text code limit level ratio small count
	tags pair lines second scores extra note raw loose Name SHOP place other`)

func TestSchemaAndValidatorAcceptTheSameInputs(t *testing.T) {
	t.Parallel()
	r := build(t, router.Routes{"p": accepts[everyRule]()}, nil)
	schemaVerdict := judge(t, r.Procedures()[0].InputSchema())
	ctx := as(t, "")
	valid := map[string]router.JSON{
		"name": []byte(`"a"`), "agreed": []byte(`true`), "enabled": []byte(`false`),
		"offset": []byte(`1`), "kind": []byte(`"a"`), "first": []byte(`{"item":"a"}`),
	}
	compare := func(t rapid.TB, fields map[string]router.JSON) bool {
		input, err := json.Marshal(fields)
		if err != nil {
			t.Fatal(err)
		}
		_, refusal := r.Call(ctx, "p", input)
		if verdict := schemaVerdict(input); (verdict == nil) != (refusal == nil) {
			t.Fatalf("%s\nrouter: %v\nschema: %v", input, refusal, verdict)
		}
		return refusal == nil
	}
	if !compare(t, valid) {
		t.Fatal("the starting input is refused, so every change to it would be too")
	}
	for _, name := range everyRuleFields {
		fields := maps.Clone(valid)
		delete(fields, name)
		compare(t, fields)
		for _, value := range nearMisses {
			fields[name] = []byte(value)
			compare(t, fields)
		}
	}
	values := rapid.OneOf(rapid.SampledFrom(nearMisses), encoded(rapid.StringN(0, 6, -1)), encoded(rapid.IntRange(-200, 200)),
		encoded(rapid.Float64Range(-2, 4)), encoded(rapid.SliceOfN(rapid.StringN(0, 1, -1), 0, 3)))
	rapid.Check(t, func(t *rapid.T) {
		// Each accepted change is kept, so that inputs grow while staying near the valid ones.
		fields := maps.Clone(valid)
		for range 20 {
			changed := maps.Clone(fields)
			changed[rapid.SampledFrom(everyRuleFields).Draw(t, "field")] = []byte(values.Draw(t, "value"))
			if compare(t, changed) {
				fields = changed
			}
		}
	})
}

func encoded[T any](values *rapid.Generator[T]) *rapid.Generator[string] {
	return rapid.Map(values, func(value T) string {
		text, _ := json.Marshal(value)
		return string(text)
	})
}

type Draft struct {
	Reasons []string `json:"reasons"`
}

type report struct {
	*Draft
	Title  string           `json:"title"`
	Rows   []Draft          `json:"rows"`
	ByName map[string][]int `json:"byName"`
	Bytes  []byte           `json:"bytes"`
	Extra  router.Object    `json:"extra"`
	Note   router.JSON      `json:"note"`
	Best   *Draft           `json:"best"`
	Worst  *Draft           `json:"worst,omitempty"`
	Gaps   []*int           `json:"gaps"`
	Peer   netip.Addr       `json:"peer"`
	At     time.Time        `json:"at,omitzero"`
}

func TestOutputsSatisfyTheirSchema(t *testing.T) {
	t.Parallel()
	const empty = `{"title":"","rows":[],"byName":{},"bytes":"","extra":{},"note":null,"best":null,"gaps":[],"peer":""}`
	shared := report{
		Draft: &Draft{}, Title: "null", Rows: []Draft{{}, {Reasons: []string{"null"}}}, ByName: map[string][]int{"a": nil},
		Note: []byte(`{"rows":null}`), Best: &Draft{}, Gaps: []*int{nil},
	}
	for _, tt := range []struct {
		route router.Route
		want  string
	}{
		{returns(report{}, nil), empty},
		{returns[*report](nil, nil), empty},
		{returns[[]report](nil, nil), `[]`},
		{returns("a <b>", nil), `"a <b>"`},
		{returns(shared, nil), `{"reasons":[],"title":"null","rows":[{"reasons":[]},{"reasons":["null"]}],"byName":{"a":[]},` +
			`"bytes":"","extra":{},"note":{"rows":null},"best":{"reasons":[]},"gaps":[null],"peer":""}`},
	} {
		r := build(t, router.Routes{"p": tt.route}, nil)
		got := outcome(r.Call(as(t, ""), "p", nil))
		if got != tt.want {
			t.Errorf("\n got %s\nwant %s", got, tt.want)
		}
		if err := judge(t, r.Procedures()[0].OutputSchema())([]byte(got)); err != nil {
			t.Errorf("%s: %v", got, err)
		}
	}
	if shared.Rows[0].Reasons != nil {
		t.Error("the handler's own value was changed")
	}
}

func TestOutputSchemaRequiresWhatIsAlwaysThere(t *testing.T) {
	t.Parallel()
	var schema jsonschema.Schema
	if err := json.Unmarshal(build(t, router.Routes{"p": returns(report{}, nil)}, nil).Procedures()[0].OutputSchema(), &schema); err != nil {
		t.Fatal(err)
	}
	if want := strings.Fields("title rows byName bytes extra note best gaps peer"); !slices.Equal(schema.Required, want) {
		t.Errorf("required is %v, want %v", schema.Required, want)
	}
}
