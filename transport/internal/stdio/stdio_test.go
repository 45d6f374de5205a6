package stdio_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/stdio"
)

const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

// gist reduces a JSON-RPC reply, or a batch of them, to ids and texts.
func gist(line string) string {
	var batch []json.RawMessage
	if json.Unmarshal([]byte(line), &batch) == nil {
		var gists []string
		for _, reply := range batch {
			gists = append(gists, gist(string(reply)))
		}
		slices.Sort(gists)
		return "[" + strings.Join(gists, "; ") + "]"
	}
	var reply struct {
		ID     any
		Result struct{ Content []struct{ Text string } }
		Error  *struct {
			Code    int
			Message string
		}
	}
	switch err := json.Unmarshal([]byte(line), &reply); {
	case err != nil:
		return "not JSON: " + line
	case reply.Error != nil:
		return fmt.Sprint(reply.ID, " ", reply.Error.Code, " ", reply.Error.Message)
	case len(reply.Result.Content) > 0:
		return fmt.Sprint(reply.ID, " ", reply.Result.Content[0].Text)
	}
	return fmt.Sprint(reply.ID, " ok")
}

// converse sends input, closes it at once, and returns the gists of the replies, sorted.
func converse(t *testing.T, r *router.Router, input string) []string {
	t.Helper()
	var out strings.Builder
	if err := stdio.Serve(t.Context(), r, doortest.Member, nil, strings.NewReader(input), &out); err != nil {
		t.Fatal(err)
	}
	var gists []string
	for line := range strings.Lines(out.String()) {
		gists = append(gists, gist(line))
	}
	slices.Sort(gists)
	return gists
}

func TestStdioSurvivesBadLines(t *testing.T) {
	t.Parallel()
	const invalid = "<nil> -32600 "
	for line, want := range map[string]string{
		`{"jsonrpc": "2.0", "id": 5, "meth`:         "<nil> -32700 the line is not valid JSON, or is nested too deeply",
		"\xff\x00":                                  "<nil> -32700 the line is not valid JSON, or is nested too deeply",
		`{"password": "s3cret"}`:                    invalid + "not a JSON-RPC 2.0 message, or nested too deeply",
		`{"jsonrpc":"2.0","id":{},"method":"ping"}`: invalid + "not a JSON-RPC 2.0 message, or nested too deeply",
		`[]`:                                   invalid + "a batch holds 1 to 100 messages",
		"[" + strings.Repeat("1,", 100) + "1]": invalid + "a batch holds 1 to 100 messages",
		strings.Repeat("x", 9<<20):             invalid + "the line is longer than the limit of 8 MiB",
		"[" + doortest.Ping(5) + ",7," + doortest.Ping(6) + "]":   "[5 ok; 6 ok; " + invalid + "not a JSON-RPC 2.0 message, or nested too deeply]",
		"[" + doortest.Ping(5) + "," + doortest.Ping(5) + "]":     "[5 ok; " + invalid + "the request id 5 is in use]",
		"\r\n\n" + doortest.ToolCall(5, "notes_post", `7`) + "\r": "5 input: must be an object",
	} {
		got := converse(t, doortest.NewBoard("a").Router(), "\uFEFF"+handshake+line+"\n"+doortest.ToolCall(1, "whoami", "{}"))
		if diff := cmp.Diff([]string{"0 ok", "1 a|stdio|", want}, got); diff != "" {
			t.Errorf("%.60q: %s", line, diff)
		}
	}
}

func TestARefusedRequestKeepsItsID(t *testing.T) {
	t.Parallel()
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for want, value := range map[string]string{
		"the one -32600 not a JSON-RPC 2.0 message, or nested too deeply":    nested(5000),
		"the one -32700 the line is not valid JSON, or is nested too deeply": nested(50000),
		"the one -32600 the line is longer than the limit of 8 MiB":          `"` + strings.Repeat(`}\"\\`, 2<<20) + `"`,
	} {
		// The TypeScript client writes the id last.
		line := `{"method":"tools/call","params":{"id":7,"arguments":{"text":` + value + `}},"jsonrpc":"2.0","id":"the one"}`
		if diff := cmp.Diff([]string{"0 ok", want}, converse(t, doortest.NewBoard("a").Router(), handshake+line+"\n")); diff != "" {
			t.Error(diff)
		}
	}
}

func TestProgressQuestionsAndCancellingInEveryVersion(t *testing.T) {
	t.Parallel()
	for _, version := range mcp.SupportedProtocolVersions() {
		t.Run(version, func(t *testing.T) {
			b := doortest.NewBoard("a")
			in, requests := io.Pipe()
			replies, out := io.Pipe()
			served := make(chan error)
			go func() { served <- stdio.Serve(t.Context(), b.Chores(), doortest.Member, nil, in, out) }()
			b.CheckChores(t, version, &mcp.IOTransport{Reader: replies, Writer: requests})
			if err := <-served; err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAQuestionEndsWithTheInput(t *testing.T) {
	t.Parallel()
	canAsk := strings.Replace(handshake, `"capabilities":{}`, `"capabilities":{"elicitation":{}}`, 1)
	got := converse(t, doortest.NewBoard("a").Chores(), canAsk+doortest.ToolCall(5, "clear", "{}"))
	if last := got[len(got)-1]; !strings.HasPrefix(last, "5 ") || !strings.Contains(last, "the client went before it answered") {
		t.Errorf("got %q", got)
	}
}

func TestStdioAnswersASlowCallAfterItsInputEnds(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := doortest.NewBoard("a")
		go func() {
			synctest.Wait()
			close(b.Release)
		}()
		got := converse(t, b.Router(), handshake+doortest.ToolCall(1, "hold_write", "{}")+"\n")
		if diff := cmp.Diff([]string{"0 ok", "1 a"}, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestStdioCancelsCalls(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := doortest.NewBoard("a")
		ctx, stop := context.WithCancel(t.Context())
		in, requests := io.Pipe()
		defer requests.Close()
		var out bytes.Buffer
		served := make(chan error)
		go func() { served <- stdio.Serve(ctx, b.Router(), doortest.Member, nil, in, &out) }()

		fmt.Fprintln(requests, handshake+doortest.ToolCall(1, "hold_read", "{}"))
		<-b.Held
		fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
		synctest.Wait()
		if !b.Idle() || strings.Contains(out.String(), `"id":1`) {
			t.Errorf("a canceled call ran on, or was answered: %s", &out)
		}

		fmt.Fprintln(requests, doortest.ToolCall(2, "hold_write", "{}"))
		<-b.Held
		stop()
		if err := <-served; err != nil || !b.Idle() {
			t.Errorf("after the context ended: error %v, idle %t", err, b.Idle())
		}
	})
}

func TestStdioEndsWhenTheClientHangsUp(t *testing.T) {
	t.Parallel()
	in, requests := io.Pipe()
	defer requests.Close()
	replies, out := io.Pipe()
	replies.Close()
	go fmt.Fprint(requests, handshake)
	if err := stdio.Serve(t.Context(), doortest.NewBoard("a").Router(), doortest.Member, nil, in, out); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func FuzzStdio(f *testing.F) {
	for _, seed := range []string{handshake, "[" + doortest.Ping(1) + ",3]", doortest.ToolCall(1, "notes_post", `{"text":"a"}`), `{"jsonrpc":"2.0","id":1,"result":1}`, "{"} {
		f.Add(seed)
	}
	r := must(router.New(router.Routes{"notes": router.Routes{"post": router.Mutation(doortest.NewBoard("a").Post, router.MCP("Post."))}}, nil))
	f.Fuzz(func(t *testing.T, line string) {
		got := converse(t, r, handshake+line+"\n"+`{"jsonrpc":"2.0","id":"the last","method":"ping"}`)
		if !slices.Contains(got, "the last ok") {
			t.Fatalf("the next request was lost: %q", got)
		}
	})
}
