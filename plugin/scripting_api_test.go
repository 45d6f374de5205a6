package plugin_test

import (
	"os"
	"strings"
	"testing"
)

func TestLiveBridgeCarriesReportsOfOtherPlugins(t *testing.T) {
	bridgeOnEachCarrier(t, func(t *testing.T, b *linkedBridge) {
		loadProbe(t, b.Live)
		b.Console("probe_later")
		b.wantEvent("plugin_print", `{"plugin":"probe.smx","text":"100% from a timer: %s"}`)
		b.Console("probe_long")
		b.wantEvent("plugin_print", `{"plugin":"probe.smx","truncated":true,"text":"`+strings.Repeat("é", 511)+`"}`)
		b.Console("probe_error")
		b.wantEvent("sm_error", `{"plugin":"probe.smx","message":"no database"}`)

		for command, want := range map[string]string{
			"probe_emit player_say 0":  "belongs to the bridge",
			"probe_emit PLAYER_CHAT 0": "belongs to the bridge",
			"probe_emit gap 0":         "belongs to the bridge",
			"probe_emit a-b 0":         "letters, digits and underscores",
			"probe_emit sale 15":       "at most 16 fields",
			"probe_register spawn_bot": "Another plugin has a scenario named spawn_bot",
			"probe_state 1025":         "at most 1024 keys",
		} {
			wantWords(t, b.Console(command), want)
		}
		b.Console("probe_emit sale 1")
		b.wantEvent("sale", `{"plugin":"probe.smx","a \"key\"":"x\",\"userid\":1","n1":-1}`)
	})
}

func TestLiveBridgeServesStateAndScenariosOfOtherPlugins(t *testing.T) {
	bridgeOnEachCarrier(t, func(t *testing.T, b *linkedBridge) {
		loadProbe(t, b.Live)
		wantReplyData(t, b.call("dump_plugin_state", `{"plugin":"probe"}`), `{"dumps":"1"}`)
		b.Console("probe_state 1000; probe_long")
		state := replyData[map[string]string](t, b.call("dump_plugin_state", `{"plugin":"probe.smx"}`))
		if len(state) != 1001 || state["key999"] != "value é 999" || state["long"] != strings.Repeat("é", 510)+"..." {
			t.Errorf("got %d keys, with %q and %q", len(state), state["key999"], state["long"])
		}
		wantReplyData(t, b.call("dump_plugin_state", `{"plugin":"probe","key":"dumps"}`), `{"dumps":"3"}`)
		wantReplyError(t, b.call("dump_plugin_state", `{"plugin":"probe","key":"key0"}`), "no key key0")

		echo := func(params string) string { return `{"scenario":"echo","params":` + params + `}` }
		wantReplyData(t, b.call("reproduce", echo(`{"a":"é","b":[1,{}],"scenario":"x"}`)), `{"scenario":"echo","a":"é","b":"[1,{}]"}`)
		wantReplyError(t, b.call("reproduce", echo(`{"fail":"100%s"}`)), "Scenario echo failed: 100%s")
		wantReplyError(t, b.call("reproduce", echo(`{"throw":true}`)), "threw an exception")
		wantReplyError(t, b.call("reproduce", echo(`{"a":"`+strings.Repeat("x", 1024)+`"}`)), "params.a: must be at most 1023 bytes")
		wantReplyError(t, b.call("reproduce", `{"scenario":"x"}`), "spawn_bot, echo")

		b.Console("sm plugins unload probe")
		wantReplyError(t, b.call("reproduce", echo("{}")), "Unknown scenario: echo")
		b.Load("probe")
		wantReplyData(t, b.call("dump_plugin_state", `{"plugin":"probe"}`), `{"dumps":"1"}`)
	})
}

func TestLiveBridgeIsOptionalForOtherPlugins(t *testing.T) {
	t.Parallel()
	b := linkToBridge(t, rconOnly)
	b.Console("sm plugins unload mcp_bridge")
	loadProbe(t, b.Live)
	for range 2 {
		printed := b.Console("probe_long; probe_emit sale 1; probe_state 2; probe_register x; probe_error")
		if strings.Contains(printed, "Exception") || !strings.Contains(printed, "[probe.smx] no database") {
			t.Fatalf("without the bridge:\n%s", printed)
		}
		b.Load("mcp_bridge")
		wantReplyData(t, b.call("reproduce", `{"scenario":"echo"}`), `{"scenario":"echo"}`)
		b.Console("sm plugins unload mcp_bridge")
	}
}

func TestLiveBridgeRunsTheDocumentedExample(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/reference/plugin-api.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```sourcepawn")
	example, _, _ = strings.Cut(example, "```")

	b := linkToBridge(t, rconOnly)
	b.Install("credits", example)
	b.Load("credits")
	wantReplyData(t, b.call("reproduce", `{"scenario":"give_credits","params":{"amount":5}}`), `{"scenario":"give_credits","credits":15}`)
	b.wantEvent("credits_given", `{"plugin":"credits.smx","credits":15}`)
	wantReplyData(t, b.call("dump_plugin_state", `{"plugin":"credits"}`), `{"credits":"15"}`)
}
