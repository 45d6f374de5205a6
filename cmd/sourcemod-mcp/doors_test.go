package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
)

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

func asBrowser(t *testing.T, v visitor, call doorCall) doorAnswer {
	t.Helper()
	method, address, body := http.MethodGet, v.address(call.path, nil)+"?input="+url.QueryEscape(call.input), any(nil)
	if call.mutation {
		method, address, body = http.MethodPost, v.address(call.path, nil), json.RawMessage(call.input)
	}
	status, answer := send(t, v.client, method, address, body)
	var reply struct {
		Result struct{ Data json.RawMessage }
		Error  struct{ Message string }
	}
	if err := json.Unmarshal([]byte(answer), &reply); err != nil {
		t.Fatal(err)
	}
	return doorAnswer{status != http.StatusOK, reply.Error.Message + mcpbridge.Text(reply.Result.Data)}
}

func asShell(config string) func(*testing.T, doorCall) doorAnswer {
	return func(t *testing.T, call doorCall) doorAnswer {
		t.Helper()
		got := runProgram(t, "call", call.tool(), call.input, "--config", config)
		if got.stdout == "" {
			return doorAnswer{got.code != 0, strings.TrimSpace(strings.TrimPrefix(got.stderr, program+": "))}
		}
		var compact bytes.Buffer
		if json.Compact(&compact, []byte(got.stdout)) != nil {
			return doorAnswer{text: got.stdout}
		}
		return doorAnswer{text: compact.String()}
	}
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
	config := writeConfig(t, nil)
	served := startServe(t, config)
	owner := served.setUp()
	stdio, _ := connectStdio(t, config)
	others := map[string]func(*testing.T, doorCall) doorAnswer{
		"stdio":    asAgent(stdio),
		"/api/mcp": asAgent(served.agent(createKey(t, config, "agent", "admin"))),
		"call":     asShell(config),
	}
	gives := func(text string) doorAnswer { return doorAnswer{text: text} }
	refuses := func(text string) doorAnswer { return doorAnswer{true, text} }
	const query, mutation = false, true

	for _, call := range []doorCall{
		{"cfg.write", `{"path":"a b.cfg","content":"hostname \"<é> & +%s\"\r\n"}`, mutation, gives(`"ok":true`)},
		{"cfg.read", `{"path":"a b.cfg"}`, query, gives("hostname \"<é> & +%s\"\r\n")},
		{"cfg.get_cvar", `{"path":"a b.cfg","cvar":"HOSTNAME"}`, query, gives(`"value":"<é> & +%s"`)},
		{"cfg.list", `{}`, query, gives(`"subdirs":[]`)},
		{"get_recent_events", `{"limit":5.0}`, query, gives(`"events":[]`)},
		{"get_recent_events", `{"limit":"5","actions":"[\"player_say\"]","server":null,"toolCallId":"call_1"}`, query, gives(`"events":[]`)},
		{"get_errors", `{"plugin":"","since":"","limit":0}`, query, gives(`"errors":[]`)},
		{"rcon_exec", `{"command":"echo hi; quit"}`, mutation, gives(`"requiresConfirmation":true`)},
		{"send_intent", `{"action":"console","payload":"{\"command\":\"quit\"}"}`, mutation, gives(`"requiresConfirmation":true`)},

		{"get_recent_events", `{"limit":501}`, query, refuses("limit: must be at most 500")},
		{"get_recent_events", `{"limit":"five"}`, query, refuses("limit: must be an integer")},
		{"get_recent_events", `{"limt":5}`, query, refuses("limt: unknown field; did you mean limit?")},
		{"cfg.read", `{"path":null}`, query, refuses("path: must be a string, not null")},
		{"get_recent_events", `{"Limit":5}`, query, refuses("Limit: unknown field")},
		{"get_recent_events", `{"actions":["a",{}]}`, query, refuses("actions[1]: must be a string")},
		{"get_recent_events", `{"server":"elsewhere"}`, query, refuses("elsewhere")},
		{"cfg.write", `{"path":"a.cfg"}`, mutation, refuses("content: is required")},
		{"cfg.write", `{"path":"","content":""}`, mutation, refuses("path: must not be empty")},
		{"cfg.read", `{"path":"missing.cfg"}`, query, refuses("missing.cfg")},
		{"read_file", `{"path":"../../../../outside.txt"}`, query, refuses("outside")},
	} {
		first := asBrowser(t, owner, call)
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

func TestEveryDoorGivesUpOnAFrozenGameAlike(t *testing.T) {
	t.Parallel()
	game, config := dialingGame(t)
	served := startServe(t, config)
	owner := served.setUp()
	overHTTP := joinedAgent(t, served, config)
	stdio, _ := connectStdio(t, config)
	defer game.Freeze()()

	call := doorCall{path: "get_live_state", input: "{}"}
	var waiting sync.WaitGroup
	for name, door := range map[string]func(*testing.T, doorCall) doorAnswer{
		"/api/trpc": func(t *testing.T, call doorCall) doorAnswer { return asBrowser(t, owner, call) },
		"/api/mcp":  asAgent(overHTTP),
		"stdio":     asAgent(stdio),
		"call":      asShell(config),
	} {
		waiting.Go(func() {
			t.Run(name, func(t *testing.T) {
				// A door that is slow to start comes when the freeze is known already.
				if got := door(t, call); !got.refused || !regexp.MustCompile(`did not answer in time|connected but does not answer`).MatchString(got.text) {
					t.Errorf("got %+v", got)
				}
			})
		})
	}
	waiting.Wait()
}

// joinedAgent returns an admin's client of /api/mcp, once the game answers it.
func joinedAgent(t *testing.T, served *site, config string) *mcp.ClientSession {
	t.Helper()
	agent := served.agent(createKey(t, config, "agent", "admin"))
	member{agent: agent}.wantGame(t)
	return agent
}
