package brief_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type fault struct {
	At      time.Time `json:"at"`
	Message string    `json:"message"`
	Stack   []string  `json:"stack"`
}

type verdict struct {
	OK    bool   `json:"ok"`
	Error string `json:"error"`
}

type report struct {
	verdict
	Output *string     `json:"output,omitempty"`
	Faults []fault     `json:"faults"`
	Events []int       `json:"events" brief:"newest"`
	Raw    string      `json:"raw" brief:"repeat"`
	Data   router.JSON `json:"data,omitempty"`
	Binary []byte      `json:"-"`
	brief.Result
}

type failer interface{ Fatalf(string, ...any) }

// A desk serves one result at "p", and its rest.
type desk struct {
	t      failer
	router *router.Router
	caller router.Caller
}

func serving[T any](t failer, result T) desk {
	shelf := &brief.Shelf{}
	r, err := router.New(router.Routes{
		"p":    router.Query(func(context.Context, struct{ brief.Option }) (T, error) { return result, nil }),
		"rest": router.Query(shelf.Rest),
	}, &router.Options{Middleware: []router.Middleware{shelf.Middleware}})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return desk{t, r, router.Caller{ID: "1", Role: "admin"}}
}

func (d desk) try(path string, input any) (json.RawMessage, error) {
	raw, _ := json.Marshal(input)
	return d.router.Call(router.WithCaller(context.Background(), d.caller), path, raw)
}

func call[T any](d desk, path string, input any) (out T, raw string) {
	result, err := d.try(path, input)
	if err != nil || json.Unmarshal(result, &out) != nil {
		d.t.Fatalf("%s gave %s, %v", path, result, err)
	}
	return out, string(result)
}

var nextPage = regexp.MustCompile(`\n\[\d+ more bytes: call again with offset (\d+)\.\]$`)

func (d desk) rest(id, field string) (whole string) {
	for offset := 0; ; {
		page, _ := call[string](d, "rest", brief.RestInput{ID: id, Field: field, Offset: offset})
		more := nextPage.FindStringSubmatch(page)
		if more == nil {
			return whole + page
		}
		whole += strings.TrimSuffix(page, more[0])
		offset, _ = strconv.Atoi(more[1])
	}
}

func restOfList[T any](d desk, id, field string) (items []T) {
	for line := range strings.Lines(d.rest(id, field)) {
		var item T
		if err := json.Unmarshal([]byte(line), &item); err != nil {
			d.t.Fatalf("%q: %v", line, err)
		}
		items = append(items, item)
	}
	return items
}

var short = brief.Option{Brief: true}

func large() report {
	r := report{verdict: verdict{Error: "it failed"}, Output: new(strings.Repeat("a line é\n", 9000)), Raw: "again", Binary: make([]byte, 9000)}
	for i := range 50 {
		r.Faults = append(r.Faults, fault{At: time.Unix(int64(i), 0).UTC(), Message: fmt.Sprint("fault ", i), Stack: []string{"a", "b", "c"}})
		r.Events = append(r.Events, i)
	}
	return r
}

func TestWhatIsShownAndTheRestMakeTheWhole(t *testing.T) {
	whole := large()
	d := serving(t, whole)
	got, raw := call[report](d, "p", short)
	if !strings.HasPrefix(raw, `{"ok":false,"error":"it failed",`) || len(raw) > brief.MaxBytes || len(got.Faults) == 0 || !strings.HasSuffix(*got.Output, "\n") {
		t.Fatalf("%d bytes: %s", len(raw), raw)
	}
	if want := fmt.Sprintf(`{"field":"faults","shown":%d,"total":50}`, len(got.Faults)); !strings.Contains(raw, want) || got.Raw != "" {
		t.Errorf("it lacks %s, or repeats itself: %s", want, raw)
	}
	id := got.Brief.ID
	*got.Output += d.rest(id, "output")
	got.Faults = append(got.Faults, restOfList[fault](d, id, "faults")...)
	got.Events = append(restOfList[int](d, id, "events"), got.Events...)
	got.Raw, got.Binary, got.Brief = d.rest(id, "raw"), whole.Binary, nil
	if diff := cmp.Diff([]report{large(), large()}, []report{got, whole}, cmp.AllowUnexported(report{})); diff != "" {
		t.Errorf("the result put together again, and the handler's own (-want +got):\n%s", diff)
	}
}

func TestAResultIsWholeUnlessItIsLargeAndBriefIsAsked(t *testing.T) {
	if got, _ := call[report](serving(t, large()), "p", brief.Option{}); got.Brief != nil || len(got.Faults) != 50 || got.Raw == "" {
		t.Errorf("without brief: %+v", got.Brief)
	}
	small := report{Events: make([]int, 100), Data: router.JSON(`{"b":1,"a":2}`)}
	_, want := call[report](serving(t, small), "p", brief.Option{})
	if _, got := call[report](serving(t, small), "p", short); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestPlainText(t *testing.T) {
	text := strings.Repeat("é", 30_000)
	d := serving(t, text)
	got, _ := call[string](d, "p", short)
	parts := regexp.MustCompile(`^(é+)\n\[Cut after \d+ of 60000 bytes\. get_rest \{"id": "(\w+)", "field": "text"\} reads on\.\]$`).FindStringSubmatch(got)
	if parts == nil || len(got) > brief.MaxBytes || parts[1]+d.rest(parts[2], "text") != text {
		t.Errorf("%d bytes: %s", len(got), got)
	}
}

func TestFreeFormData(t *testing.T) {
	state := map[string]json.Number{}
	for i := range 1000 {
		state[fmt.Sprintf("key%03d", i)] = "76561197960287930"
	}
	data, _ := json.Marshal(map[string]any{"state": state})
	d := serving(t, report{Data: data})
	got, raw := call[report](d, "p", short)
	rest := restOfList[map[string]json.Number](d, got.Brief.ID, "data.state")
	if !strings.Contains(raw, `"key000":76561197960287930`) || got.Brief.Cut[0].Shown+len(rest) != 1000 || rest[len(rest)-1]["key999"] != "76561197960287930" {
		t.Errorf("%s, and %d more", raw, len(rest))
	}
}

func TestOnlyTheSameReaderGetsTheRestOfARecentResult(t *testing.T) {
	d := serving(t, large())
	first, _ := call[report](d, "p", short)
	refuses := func(d desk, in brief.RestInput, want string) {
		t.Helper()
		if _, err := d.try("rest", in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v as %+v gave %v", in, d.caller, err)
		}
	}
	output := brief.RestInput{ID: first.Brief.ID, Field: "output"}
	for _, other := range []router.Caller{{ID: "2", Role: "admin"}, {ID: "1", Role: "viewer"}, {ID: "1", Role: "admin", Scopes: []string{"eu"}}} {
		refuses(desk{t, d.router, other}, output, "no result of yours")
	}
	refuses(d, brief.RestInput{ID: output.ID, Field: "error"}, "but from events, faults, output, raw")
	refuses(d, brief.RestInput{ID: output.ID, Field: "raw", Offset: 5}, "less than 5")
	for range 63 {
		call[report](d, "p", short)
	}
	call[string](d, "rest", output)
	call[report](d, "p", short)
	refuses(d, output, "the last 64 are kept")
}

func TestAnyResultFits(t *testing.T) {
	// A control character takes six bytes as JSON.
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(rapid.SampledFrom([]string{"a", "é", "\x01", "<", "a\n"}).Draw(t, "unit"), rapid.IntRange(0, 3000).Draw(t, "length"))
	})
	rapid.Check(t, func(t *rapid.T) {
		one := fault{Message: text.Draw(t, "message"), Stack: slices.Repeat([]string{text.Draw(t, "frame")}, rapid.IntRange(0, 15).Draw(t, "frames"))}
		data, _ := json.Marshal(map[string]any{text.Draw(t, "key"): []any{[]string{text.Draw(t, "value")}}})
		whole := report{verdict: verdict{Error: text.Draw(t, "error")}, Output: new(text.Draw(t, "output")), Data: data}
		whole.Faults = slices.Repeat([]fault{one}, rapid.IntRange(0, 5).Draw(t, "faults"))
		if _, raw := call[report](serving(t, whole), "p", short); len(raw) > brief.MaxBytes {
			t.Fatalf("%d bytes: %s", len(raw), raw)
		}
	})
}

func TestMain(m *testing.M) {
	// A -rapid.seed on the command line is parsed later, and wins.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
