package web_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
)

func serveChores(t *testing.T, b *doortest.Board) (url string) {
	t.Helper()
	url, _ = doortest.Serve(t, must(transport.NewHandler(b.Chores(), transport.HTTPOptions{Auth: b})))
	return url + "/api/mcp"
}

func TestProgressQuestionsAndCancellingInEveryVersion(t *testing.T) {
	t.Parallel()
	for _, version := range mcp.SupportedProtocolVersions() {
		t.Run(version, func(t *testing.T) {
			b := doortest.NewBoard("a")
			b.CheckChores(t, version, &mcp.StreamableClientTransport{Endpoint: serveChores(t, b), HTTPClient: &http.Client{Transport: withKey("key-member")}})
		})
	}
}

// An olderClient speaks protocol 2025-06-18, one POST at a time.
type olderClient struct{ url, key, session string }

func initialize(t *testing.T, url string) olderClient {
	t.Helper()
	c := olderClient{url: url, key: "key-member"}
	response := c.post(t.Context(), `{"jsonrpc":"2.0","id":0,"method":"initialize","params":`+
		`{"protocolVersion":"2025-06-18","capabilities":{"elicitation":{}},"clientInfo":{"name":"t","version":"1"}}}`)
	defer response.Body.Close()
	c.session = response.Header.Get("Mcp-Session-Id")
	return c
}

func (c olderClient) post(ctx context.Context, body string) *http.Response {
	req := must(http.NewRequestWithContext(ctx, http.MethodPost, c.url, strings.NewReader(body)))
	req.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {"2025-06-18"}, "Mcp-Session-Id": {c.session},
	}
	return must(withKey(c.key).RoundTrip(req))
}

func (c olderClient) tell(t *testing.T, body string) {
	t.Helper()
	response := c.post(t.Context(), body)
	defer response.Body.Close()
	if response.StatusCode != http.StatusAccepted {
		t.Errorf("%s: status %d", body, response.StatusCode)
	}
}

// beAsked calls clear, and returns the id of its question and the rest of its stream.
func (c olderClient) beAsked(ctx context.Context, t *testing.T, id int) (question string, rest io.Reader) {
	t.Helper()
	response := c.post(ctx, doortest.ToolCall(id, "clear", "{}"))
	t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewReader(response.Body)
	for {
		if data, ok := strings.CutPrefix(must(lines.ReadString('\n')), "data: "); ok {
			var request struct{ ID json.RawMessage }
			if err := json.Unmarshal([]byte(data), &request); err != nil {
				t.Fatal(err)
			}
			return string(request.ID), lines
		}
	}
}

func answer(question string, approve bool) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"action":"accept","content":{"approve":%t}}}`, question, approve)
}

func TestAnAnswerReachesOnlyItsOwnQuestion(t *testing.T) {
	t.Parallel()
	url := serveChores(t, doortest.NewBoard("a"))
	mine := initialize(t, url)
	ctx, hangUp := context.WithCancel(t.Context())
	abandoned, _ := mine.beAsked(ctx, t, 1)
	hangUp()

	question, rest := mine.beAsked(t.Context(), t, 2)
	otherKey := mine
	otherKey.key = "key-reader"
	mine.tell(t, answer(abandoned, true))
	mine.tell(t, answer("1", true))
	otherKey.tell(t, answer(question, true))
	initialize(t, url).tell(t, answer(question, true))
	otherKey.tell(t, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`)
	mine.tell(t, answer(question, false))
	if got := string(must(io.ReadAll(rest))); !strings.Contains(got, `"text":"declined"`) {
		t.Errorf("got %s", got)
	}
}

func TestCancellingACallWithdrawsItsQuestion(t *testing.T) {
	t.Parallel()
	c := initialize(t, serveChores(t, doortest.NewBoard("a")))
	question, rest := c.beAsked(t.Context(), t, 1)
	c.tell(t, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	got := string(must(io.ReadAll(rest)))
	c.tell(t, answer(question, true))
	if !strings.Contains(got, "canceled") || strings.Contains(got, `"requestId":1`) {
		t.Errorf("got %s", got)
	}
}

func TestASessionOutlivesItsServerAndGetsPlainJSON(t *testing.T) {
	t.Parallel()
	c := initialize(t, serveChores(t, doortest.NewBoard("a")))
	next := doortest.NewBoard("b")
	close(next.Release)
	c.url = serveChores(t, next)
	question, rest := c.beAsked(t.Context(), t, 1)
	c.tell(t, answer(question, true))
	if got := string(must(io.ReadAll(rest))); !strings.Contains(got, `"text":"approved"`) {
		t.Errorf("got %s", got)
	}
	response := c.post(t.Context(), doortest.ToolCall(2, "sweep", "{}"))
	defer response.Body.Close()
	if got := must(io.ReadAll(response.Body)); response.Header.Get("Content-Type") != "application/json" || !json.Valid(got) {
		t.Errorf("a call with nothing to send first got %v %s", response.Header, got)
	}
}
