package stdio

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func FuzzShortcut(f *testing.F) {
	long := strings.Repeat("x", minShortcutBytes)
	f.Add("short", `{"a":1}`)
	f.Add(long+"\"\\\n<é\xff\u2028\x00", `{"a":"`+long+`","a":2}`)
	f.Add(long, "{\"a\":\r\n\""+long+`"}`)
	f.Add(long, `{"a":"`+long+"\xff\"}")
	f.Fuzz(func(t *testing.T, text, structured string) {
		if !json.Valid([]byte(structured)) {
			return
		}
		result := mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, StructuredContent: json.RawMessage(structured)}
		s := newShortcut()
		plain, plainErr := json.Marshal(&result)
		short, err := json.Marshal(s.withTickets(result))
		if err != nil || plainErr != nil {
			t.Fatalf("the SDK alone gives %v, and with the shortcut %v", plainErr, err)
		}
		line := bytes.Join(s.redeem(short), nil)
		if bytes.ContainsAny(line, "\r\n") {
			t.Errorf("the result is not one line: %q", line)
		}
		if diff := cmp.Diff(decoded(t, plain), decoded(t, line)); diff != "" {
			t.Errorf("the result differs (-want +got):\n%s", diff)
		}
		for ticket := range s.values.Range {
			t.Errorf("the value of %v is still held", ticket)
		}
	})
}

func decoded(t *testing.T, text []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%v: %q", err, text)
	}
	return value
}
