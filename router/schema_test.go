package router_test

import (
	"encoding/json"
	"maps"
	"net/netip"
	"slices"
	"strconv"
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
	Name    string               `json:"name" validate:"required,max=3"`
	Agreed  bool                 `json:"agreed" validate:"required"`
	Enabled *bool                `json:"enabled" validate:"required"`
	Offset  int                  `json:"offset" validate:"required,gte=-1,lt=3"`
	Kind    string               `json:"kind" validate:"oneof=a abc"`
	First   line                 `json:"first"`
	Text    *string              `json:"text" validate:"omitnil,gt=0,lt=3"`
	Code    string               `json:"code" validate:"omitempty,len=2"`
	Limit   int                  `json:"limit" validate:"omitempty,min=1,max=2"`
	Level   int                  `json:"level" validate:"omitempty,oneof=1 3"`
	Ratio   float64              `json:"ratio" validate:"omitempty,gt=0,lte=1.5"`
	Small   int8                 `json:"small"`
	Count   uint                 `json:"count"`
	Tags    []string             `json:"tags" validate:"omitempty,min=1,max=2,unique,dive,required"`
	Pair    [2]int               `json:"pair"`
	Lines   []*line              `json:"lines"`
	Second  *line                `json:"second"`
	Scores  map[string]int       `json:"scores" validate:"max=1,dive,min=1"`
	Extra   router.Object        `json:"extra"`
	Note    router.JSON          `json:"note"`
	Raw     json.RawMessage      `json:"raw"`
	Loose   any                  `json:"loose"`
	Page    int                  `json:"page,omitempty" validate:"min=1"`
	Third   line                 `json:"third,omitzero"`
	Labels  map[string]int       `json:"labels" validate:"dive,keys,oneof=a item,endkeys,min=1"`
	Due     router.Nullable[int] `json:"due" validate:"min=1"`
	Size    int                  `json:"size" default:"2" validate:"min=1"`
}

// nearMisses sit on and beside every boundary in everyRule.
var nearMisses = strings.Fields(`null true false -129 -128 -2 -1 -0.0 0 0.5 1 1.0 1.5 1.6 2 3 3e0 127 128
	"" "a" "éé" "abc" "😀😀😀" "abcd" "abcdef" "1" "{}" "[]"
	[] [null] [""] ["a"] ["a","a"] ["a","b"] ["a","b","c"] [1] [1,2] [1,2,3] [{}] [{"item":"a"}]
	{} {"item":"a"} {"item":""} {"item":null} {"Item":"a"} {"item":"a","x":1} {"a":0} {"a":1} {"a":1,"b":1}`)

var blanks = strings.Fields(`null "" 0 -0 -0.0 "0" false [] "[]" {} "{}" {"item":""} {"item":null}`)

var everyRuleFields = strings.Fields(`shop name agreed enabled offset kind first text code limit level ratio small count
	tags pair lines second scores extra note raw loose page third labels due size Name SHOP place other`)

// plainSpellings returns the other ways to write a value: in or out of a string, here or in one of its parts.
func plainSpellings(raw router.JSON) []router.JSON {
	var text string
	var items []router.JSON
	var members map[string]router.JSON
	switch {
	case json.Unmarshal(raw, &text) == nil:
		if json.Valid([]byte(text)) {
			return []router.JSON{[]byte(text)}
		}
	case json.Unmarshal(raw, &items) == nil:
		for i, item := range items {
			if other := plainSpellings(item); other != nil {
				items[i] = other[0]
			}
		}
		spelled, _ := json.Marshal(items)
		return []router.JSON{spelled}
	case json.Unmarshal(raw, &members) != nil:
		return []router.JSON{[]byte(strconv.Quote(string(raw)))}
	}
	return nil
}

// The router takes all that the schema does. Whatever more it takes, it reads
// as some input that the schema takes: the same but for one field that is left out or spelled plainly.
func TestSchemaAndRouterAgree(t *testing.T) {
	t.Parallel()
	r := build(t, router.Routes{"p": router.Query(echo[everyRule])}, nil)
	schemaVerdict := judge(t, r.Procedures()[0].InputSchema())
	ctx := as(t, "")
	valid := map[string]router.JSON{
		"name": []byte(`"a"`), "agreed": []byte(`true`), "enabled": []byte(`false`),
		"offset": []byte(`1`), "kind": []byte(`"a"`), "first": []byte(`{"item":"a"}`),
	}
	try := func(fields map[string]router.JSON) (decoded string, refusal, verdict error) {
		input, _ := json.Marshal(fields)
		output, refusal := r.Call(ctx, "p", input)
		return string(output), refusal, schemaVerdict(input)
	}
	compare := func(t rapid.TB, fields map[string]router.JSON, changed string) bool {
		decoded, refusal, verdict := try(fields)
		if (verdict == nil) == (refusal == nil) {
			return refusal == nil
		}
		others := plainSpellings(fields[changed])
		if slices.Contains(blanks, string(fields[changed])) {
			others = append(others, nil)
		}
		for _, other := range others {
			plain := maps.Clone(fields)
			if plain[changed] = other; other == nil {
				delete(plain, changed)
			}
			if same, _, verdict := try(plain); refusal == nil && verdict == nil && same == decoded {
				return false
			}
		}
		t.Fatalf("%s: %s\nrouter: %v\nschema: %v", changed, fields[changed], refusal, verdict)
		return false
	}
	if !compare(t, valid, "") {
		t.Fatal("the starting input is refused, so every change to it would be too")
	}
	for _, name := range everyRuleFields {
		fields := maps.Clone(valid)
		delete(fields, name)
		compare(t, fields, name)
		for _, value := range nearMisses {
			fields[name] = []byte(value)
			compare(t, fields, name)
		}
	}
	values := rapid.OneOf(rapid.SampledFrom(nearMisses), encoded(rapid.StringN(0, 6, -1)), encoded(rapid.IntRange(-200, 200)),
		encoded(rapid.Float64Range(-2, 4)), encoded(rapid.SliceOfN(rapid.StringN(0, 1, -1), 0, 3)))
	rapid.Check(t, func(t *rapid.T) {
		// Each accepted change is kept, so that inputs grow while staying near the valid ones.
		fields := maps.Clone(valid)
		for range 20 {
			changed := maps.Clone(fields)
			name := rapid.SampledFrom(everyRuleFields).Draw(t, "field")
			changed[name] = []byte(values.Draw(t, "value"))
			if compare(t, changed, name) {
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
		{returns[*report](nil, nil), `null`},
		{returns(&report{}, nil), empty},
		{returns[*[]int](nil, nil), `null`},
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
