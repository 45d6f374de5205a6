package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
)

const doorsPassword = "a long enough password"

// openDoors is a running `serve`, with an admin's key and the owner's signed-in browser.
type openDoors struct {
	config, origin, key string
	browser             *http.Client
}

func serveAllDoors(t *testing.T) openDoors {
	t.Helper()
	port := freePort(t)
	jar, _ := cookiejar.New(nil)
	d := openDoors{
		config:  writeConfig(t, object{"http": object{"port": port}}),
		origin:  fmt.Sprintf("http://127.0.0.1:%d", port),
		browser: &http.Client{Jar: jar, Timeout: patience},
	}
	serve := command(t, "serve", d.config)
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = serve.Process.Kill(), serve.Wait() })
	eventually(t, "serve answers", func() bool {
		response, err := d.browser.Get(d.origin + "/healthz")
		return err == nil && response.Body.Close() == nil
	})
	d.key = strings.TrimSpace(runProgram(t, "key", "create", "agent", "--role", "admin", "--config", d.config).want(t, 0).stdout)
	_, token, _ := strings.Cut(strings.TrimSpace(runProgram(t, "setup-link", d.config).want(t, 0).stdout), "#")
	if got := d.trpc(t, doorCall{path: "auth.set_password", mutation: true, input: fmt.Sprintf(`{"token":%q,"password":%q}`, token, doorsPassword)}); got.refused {
		t.Fatal(got.text)
	}
	return d
}

type doorCall struct {
	path, input string
	mutation    bool
	// want holds a part of the text.
	want doorAnswer
}

func (c doorCall) tool() string { return strings.ReplaceAll(c.path, ".", "_") }

type doorAnswer struct {
	refused bool
	text    string
}

func (d openDoors) trpc(t *testing.T, call doorCall) doorAnswer {
	t.Helper()
	method, target, body := http.MethodGet, call.path+"?input="+url.QueryEscape(call.input), ""
	if call.mutation {
		method, target, body = http.MethodPost, call.path, call.input
	}
	req, err := http.NewRequestWithContext(t.Context(), method, d.origin+"/api/trpc/"+target, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	response, err := d.browser.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct {
		Result struct{ Data json.RawMessage }
		Error  struct{ Message string }
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		t.Fatal(err)
	}
	return doorAnswer{response.StatusCode != http.StatusOK, reply.Error.Message + mcpbridge.Text(reply.Result.Data)}
}

func (d openDoors) shell(t *testing.T, call doorCall) doorAnswer {
	t.Helper()
	got := runProgram(t, "call", call.tool(), call.input, "--config", d.config)
	if got.stdout == "" {
		return doorAnswer{got.code != 0, strings.TrimSpace(strings.TrimPrefix(got.stderr, program+": "))}
	}
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(got.stdout)) != nil {
		return doorAnswer{text: got.stdout}
	}
	return doorAnswer{text: compact.String()}
}

// RoundTrip makes d the transport of an agent that holds its key.
func (d openDoors) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+d.key)
	return http.DefaultTransport.RoundTrip(req)
}

func (d openDoors) connectHTTP(t *testing.T) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: d.origin + "/api/mcp", HTTPClient: &http.Client{Transport: d}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func asAgent(session *mcp.ClientSession) func(*testing.T, doorCall) doorAnswer {
	return func(t *testing.T, call doorCall) doorAnswer {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: call.tool(), Arguments: json.RawMessage(call.input)})
		if err != nil {
			t.Fatal(err)
		}
		return doorAnswer{result.IsError, result.Content[0].(*mcp.TextContent).Text}
	}
}

// serve leads here, so stdio and call also cross the socket between processes.
func TestEveryDoorGivesTheSameOutcome(t *testing.T) {
	t.Parallel()
	d := serveAllDoors(t)
	stdio, _ := connectStdio(t, d.config)
	others := map[string]func(*testing.T, doorCall) doorAnswer{"stdio": asAgent(stdio), "/api/mcp": asAgent(d.connectHTTP(t)), "call": d.shell}
	gives := func(text string) doorAnswer { return doorAnswer{text: text} }
	refuses := func(text string) doorAnswer { return doorAnswer{true, text} }
	const query, mutation = false, true

	for _, call := range []doorCall{
		{"cfg.write", `{"path":"a b.cfg","content":"hostname \"<é> & +%s\"\r\n"}`, mutation, gives(`"ok":true`)},
		{"cfg.read", `{"path":"a b.cfg"}`, query, gives("hostname \"<é> & +%s\"\r\n")},
		{"cfg.get_cvar", `{"path":"a b.cfg","cvar":"HOSTNAME"}`, query, gives(`"value":"<é> & +%s"`)},
		{"cfg.list", `{}`, query, gives(`"subdirs":[]`)},
		{"get_recent_events", `{"limit":5.0}`, query, gives(`"events":[]`)},
		{"rcon_exec", `{"command":"echo hi; quit"}`, mutation, gives(`"requiresConfirmation":true`)},
		{"send_intent", `{"action":"console","payload":"{\"command\":\"quit\"}"}`, mutation, gives(`"requiresConfirmation":true`)},

		{"get_recent_events", `{"limit":501}`, query, refuses("limit: must be at most 500")},
		{"get_recent_events", `{"limit":"5"}`, query, refuses("limit: must be an integer")},
		{"get_recent_events", `{"limit":null}`, query, refuses("limit: must be an integer, not null")},
		{"get_recent_events", `{"Limit":5}`, query, refuses("Limit: unknown field")},
		{"get_recent_events", `{"actions":["a",1]}`, query, refuses("actions[1]: must be a string")},
		{"get_recent_events", `{"server":"elsewhere"}`, query, refuses("elsewhere")},
		{"cfg.write", `{"path":"a.cfg"}`, mutation, refuses("content: is required")},
		{"cfg.write", `{"path":"","content":""}`, mutation, refuses("path: must not be empty")},
		{"cfg.read", `{"path":"missing.cfg"}`, query, refuses("missing.cfg")},
		{"read_file", `{"path":"../../../../outside.txt"}`, query, refuses("outside")},
	} {
		first := d.trpc(t, call)
		if first.refused != call.want.refused || !strings.Contains(first.text, call.want.text) {
			t.Errorf("%s %s: /api/trpc gave %+v, want %+v", call.path, call.input, first, call.want)
		}
		for name, door := range others {
			if got := door(t, call); got != first {
				t.Errorf("%s %s: %s gave %+v, but /api/trpc gave %+v", call.path, call.input, name, got, first)
			}
		}
	}
}
