package mcpbridge_test

import (
	"context"
	"encoding/json"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type dropInput struct {
	Tables []string `json:"tables"`
	Note   string   `json:"note,omitempty"`
}

// askingServer has the tools drop and wipe, which ask about each table and return the last answer.
func askingServer(t *testing.T, verb *string) *mcp.Server {
	t.Helper()
	drop := func(ctx context.Context, in dropInput) (answer router.Answer, _ error) {
		for _, table := range in.Tables {
			if answer = router.Ask(ctx, *verb+" "+table+"?"); answer != router.Approved {
				break
			}
		}
		return answer, nil
	}
	server, err := newServer(t, router.Routes{"drop": router.Mutation(drop, router.MCP("Drops.")), "wipe": router.Mutation(drop, router.MCP("Wipes."))}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func yes() *mcp.ElicitResult {
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}
}

// outcome returns a call's text, or "asks" and its question.
func outcome(t *testing.T, session *mcp.ClientSession, params *mcp.CallToolParams) (text, ticket string) {
	t.Helper()
	result, err := session.CallTool(t.Context(), params)
	if err != nil {
		t.Fatal(err)
	}
	if question, ok := result.InputRequests["approve"].(*mcp.ElicitParams); ok {
		return "asks " + question.Message, result.RequestState
	}
	return result.Content[0].(*mcp.TextContent).Text, ""
}

func TestOnlyATickedBoxApproves(t *testing.T) {
	t.Parallel()
	server := askingServer(t, new("Drop"))
	call := &mcp.CallToolParams{Name: "drop", Arguments: dropInput{Tables: []string{"a", "b"}}}
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		for reply, want := range map[*mcp.ElicitResult][]string{
			yes(): {"Drop a?", "Drop b?", "approved"},
			{Action: "accept", Content: map[string]any{"approve": false}}: {"Drop a?", "declined"},
			{Action: "accept"}: {"Drop a?", "declined"},
			{Action: "accept", Content: map[string]any{}}: {"Drop a?", "declined"},
			{Action: "decline"}:                           {"Drop a?", "declined"},
			{Action: "cancel"}:                            {"Drop a?", "declined"},
		} {
			var got []string
			session := connectWith(as(t, "writer"), t, server, version, &mcp.ClientOptions{
				ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					got = append(got, req.Params.Message)
					return new(*reply), nil
				},
			})
			if text, _ := outcome(t, session, call); !slices.Equal(append(got, text), want) {
				t.Errorf("%s, %+v: got %q and %s, want %q", version, reply, got, text, want)
			}
		}
		if text, _ := outcome(t, connectWith(as(t, "writer"), t, server, version, nil), call); text != "unreachable" {
			t.Errorf("%s: a client that cannot ask got %s", version, text)
		}
	}
}

func TestAnAnswerCountsOnceAndOnlyForItsOwnCall(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		verb := "Drop"
		server := askingServer(t, &verb)
		byHand := func(device string) *mcp.ClientSession {
			return connectWith(router.WithCaller(t.Context(), router.Caller{Device: device}), t, server, "", &mcp.ClientOptions{
				MultiRoundTrip:     &mcp.MultiRoundTripOptions{Disabled: true},
				ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) { return yes(), nil },
			})
		}
		const arguments, asksAgain = `{"tables":["a"],"note":"n"}`, "asks Drop a?"
		mine, theirs := byHand("mine"), byHand("theirs")
		ticket := func() string {
			_, ticket := outcome(t, mine, &mcp.CallToolParams{Name: "drop", Arguments: json.RawMessage(arguments)})
			return ticket
		}
		answer := func(what string, session *mcp.ClientSession, tool, arguments, ticket, want string) {
			t.Helper()
			got, _ := outcome(t, session, &mcp.CallToolParams{
				Name: tool, Arguments: json.RawMessage(arguments), RequestState: ticket, InputResponses: mcp.InputResponseMap{"approve": yes()},
			})
			if got != want {
				t.Errorf("%s: got %q, want %q", what, got, want)
			}
		}

		used := ticket()
		answer("the same arguments in another order", mine, "drop", `{"note":"n","tables":["a"]}`, used, "approved")
		answer("a second time", mine, "drop", arguments, used, asksAgain)
		answer("never asked", mine, "drop", arguments, "", asksAgain)
		answer("other arguments", mine, "drop", `{"tables":["a"]}`, ticket(), asksAgain)
		answer("another tool", mine, "wipe", arguments, ticket(), asksAgain)
		answer("another caller", theirs, "drop", arguments, ticket(), asksAgain)
		old := ticket()
		time.Sleep(11 * time.Minute)
		answer("too late", mine, "drop", arguments, old, asksAgain)
		stale := ticket()
		verb = "Burn"
		answer("the question has changed", mine, "drop", arguments, stale, "asks Burn a?")
	})
}
