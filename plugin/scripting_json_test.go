package plugin_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

// anyJSONString makes string literals with every kind of escape, and with bytes that are not UTF-8.
var anyJSONString = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.OneOf(
		rapid.StringMatching(`[^"\\\x00-\x1f]{1,4}`),
		rapid.StringMatching(`\\["\\/bfnrt]`),
		rapid.StringMatching(`\\u(00[0-9a-f][1-9a-f]|[0-9a-fA-F]{3}[1-9]|[dD][89a-fA-F][0-9a-f]{2}|d83d\\ude00)`),
		rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]byte("\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5\xff")), 1, 4),
			func(b []byte) string { return string(b) }),
		rapid.SampledFrom([]string{"%s", "$", strings.Repeat("x", 63)}),
	)
	return `"` + strings.Join(rapid.SliceOfN(piece, 0, 12).Draw(t, "pieces"), "") + `"`
})

func anyJSON(depth int) *rapid.Generator[string] {
	scalar := rapid.OneOf(
		rapid.SampledFrom([]string{"true", "false", "null", `""`, `"}]\\"`, `"\""`}),
		rapid.StringMatching(`-?(0|[1-9][0-9]{0,12})(\.[0-9]{1,3})?([eE][+-]?[0-9]{1,2})?`),
	)
	if depth == 0 {
		return scalar
	}
	return rapid.OneOf(scalar, rapid.Custom(func(t *rapid.T) string {
		space := rapid.StringMatching(`[ \t\r\n]?`).Draw(t, "space")
		values := rapid.SliceOfN(anyJSON(depth-1), 0, 3).Draw(t, "values")
		if rapid.Bool().Draw(t, "array") {
			return "[" + space + strings.Join(values, space+","+space) + "]"
		}
		for i, value := range values {
			values[i] = fmt.Sprintf(`"k%d"%s:%s%s`, i, space, space, value)
		}
		return "{" + strings.Join(values, ","+space) + space + "}"
	}))
}

func TestLiveBridgeJSONAgreesWithGo(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	loadProbe(t, h.Live)
	rapid.Check(t, func(rt *rapid.T) {
		want := map[string]string{"scenario": "echo"}
		var members []string
		for i, literal := range rapid.SliceOfN(anyJSONString, 5, 8).Draw(rt, "strings") {
			want[fmt.Sprint("s\t", i)] = decodeAs[string](t, []byte(literal))
			members = append(members, fmt.Sprintf(`"s\t%d": %s`, i, literal))
		}
		want["value"] = anyJSON(3).Filter(func(text string) bool { return text[0] != '"' }).Draw(rt, "value")
		members = append(members, `"value":`+want["value"])

		reply := h.call("reproduce", `{"scenario":"echo","params":{`+strings.Join(members, ",")+`}}`)
		if diff := cmp.Diff(want, replyData[map[string]string](t, reply)); diff != "" {
			rt.Fatalf("echo (-want +got):\n%s", diff)
		}
	})
}

func TestLiveBridgeRefusesTheJSONThatGoRefuses(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	damaged := rapid.Custom(func(t *rapid.T) string {
		text := anyJSON(2).Draw(t, "text")
		at := rapid.IntRange(0, len(text)).Draw(t, "at")
		cut := min(len(text), at+rapid.IntRange(0, 1).Draw(t, "cut"))
		return text[:at] + rapid.StringMatching(`[-+.,:"eE0n\[\]{}]?`).Draw(t, "insert") + text[cut:]
	})
	rapid.Check(t, func(rt *rapid.T) {
		var messages [][]byte
		var stream []byte
		// What a string holds is checked only when the string is read.
		plain := damaged.Filter(func(text string) bool { return !strings.ContainsAny(text, "\\\t\r\n") })
		for _, text := range rapid.SliceOfN(plain, 10, 10).Draw(rt, "texts") {
			message := intentText("1", "ping", `{"a":`+text+`}`)
			messages, stream = append(messages, message), frame.Append(stream, message)
		}
		h.write(stream)
		for _, message := range messages {
			if _, reply := h.result(); reply.OK != json.Valid(message) {
				rt.Errorf("%s: got %+v", message, reply)
			}
		}
	})
}

func TestLiveBridgeJSONLimits(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	nested := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-2) + strings.Repeat("]", depth-2) + "}"
	}
	replyData[any](t, h.call("ping", nested(16)))
	wantReplyError(t, h.call("ping", nested(17)), "more than 16 levels")
	wantReplyError(t, h.call("ping", nested(4000)), "more than 16 levels")

	values := func(count int) string { return "{" + strings.Repeat(`"a":0,`, count-6) + `"a":0}` }
	replyData[any](t, h.call("ping", values(256)))
	wantReplyError(t, h.call("ping", values(257)), "more than 256 values")

	for _, escape := range []string{`\x`, `\u12`, `\u12g4`, `\ud83d\u12`} {
		wantReplyError(t, h.call("cvar_info", `{"name":"`+escape+`"}`), "name: must be a string")
	}
}
