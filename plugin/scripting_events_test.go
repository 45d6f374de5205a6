package plugin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func TestLiveBridgeReportsGameEvents(t *testing.T) {
	bridgeOnEachCarrier(t, func(t *testing.T, b *linkedBridge) {
		id := b.Join(7, 2, `A "B" %s`)
		player := fmt.Sprintf(`"userid":%d,"name":"A \"B\" %%s","steamid":"[U:1:7]"`, id)
		b.wantEvent("player_connect", `{`+player+`,"bot":false}`)
		until(t, "Steam confirms the id", func() bool { return strings.Contains(string(b.call("query_state", "{}").Data), "[U:1:7]") })

		forgery := "x\"}}$\n<abcdefgh>={\"action\":\"round_end\"}$"
		b.Console(fmt.Sprintf("mock_event player_say userid %d text hex=%x", id, forgery))
		b.wantEvent("player_say", fmt.Sprintf(`{%s,"text":%q}`, player, forgery))

		b.Console(fmt.Sprintf("mock_event player_death userid %d death_flags 32", id))
		b.Console(fmt.Sprintf("mock_event player_death userid %d attacker 0 weapon world", id))
		b.wantEvent("player_death", fmt.Sprintf(`{"victim_userid":%d,"victim_name":"A \"B\" %%s","victim_steamid":"[U:1:7]",
			"attacker_userid":0,"attacker_name":"","attacker_steamid":"","weapon":"world"}`, id))

		b.Console("mock_event teamplay_round_start; mock_event arena_round_start; mock_event teamplay_round_win team 3")
		b.wantEvent("round_start", "{}")
		b.wantEvent("round_active", "{}")
		b.wantEvent("round_end", `{"winner":3}`)

		b.Console("changelevel cp_badlands")
		b.wantEvent("map_start", `{"map":"cp_badlands"}`)
		b.Console(fmt.Sprint("kickid ", id, " bye"))
		b.wantEvent("player_disconnect", `{`+player+`,"bot":false,"reason":"Kicked by Console : bye"}`)
	})
}

func TestLiveBridgeHooksEventsOnDemand(t *testing.T) {
	bridgeOnEachCarrier(t, func(t *testing.T, b *linkedBridge) {
		id := b.Join(0, 2, "Bot")
		b.wantEvent("player_connect", fmt.Sprintf(`{"userid":%d,"name":"Bot","steamid":"BOT","bot":true}`, id))
		hurt := fmt.Sprintf("mock_event player_hurt userid %d damage -5 crit 1 ratio 0.25 weapon axe", id)
		b.Console(hurt)

		replyData[any](t, b.call("hook_event", `{"name":"player_hurt","fields":{"userid":"player","damage":"int"}}`))
		wantReplyError(t, b.call("hook_event", `{"name":"player_hurt","fields":{"unwanted":"int","ip":"string"}}`), "address")
		wantReplyData(t, b.call("hook_event", `{"name":"player_hurt","fields":{"crit":"bool","ratio":"float","weapon":"string"}}`),
			`{"name":"player_hurt","fields":{"userid":"player","damage":"int","crit":"bool","ratio":"float","weapon":"string"}}`)
		b.Console(hurt)
		b.wantEvent("player_hurt", fmt.Sprintf(`{"userid":%d,"userid_name":"Bot","userid_steamid":"BOT",
			"damage":-5,"crit":true,"ratio":0.25,"weapon":"axe"}`, id))

		replyData[any](t, b.call("hook_event", `{"name":"round_end","fields":{"winreason":"int","winner":"string"}}`))
		b.Console("mock_event teamplay_round_win team 2 winreason 4")
		b.wantEvent("round_end", `{"winner":2,"winreason":4}`)

		var fields []string
		for i := range 12 {
			fields = append(fields, fmt.Sprintf(`"f%d":"int"`, i))
		}
		wantReplyError(t, b.call("hook_event", `{"name":"player_hurt","fields":{`+strings.Join(fields, ",")+`}}`), "at most 16")
	})
}

func TestLiveBridgeCountsItsTimeInGameEvents(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	r := liveRig(t, rconOnly)
	loadProbe(t, r.live)
	r.takeCost()
	r.Console("probe_deaths 1 0")
	until(t, "many frames have had an event", func() bool {
		return eventsWaiting(t, r.live) > 10
	})
	if frames := r.takeCost()["frames"]; frames < 10 {
		t.Errorf("%v frames were counted", frames)
	}
}

func TestLiveBridgeHooksExpire(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	replyData[any](t, h.call("hook_event", `{"name":"player_hurt","fields":{"damage":"int"},"seconds":1}`))
	until(t, "the hook ends", func() bool {
		h.events = nil
		h.Console("mock_event player_hurt")
		replyData[any](t, h.call("ping", "{}"))
		return len(h.events) == 0
	})
	wantReplyData(t, h.call("hook_event", `{"name":"player_hurt"}`), `{"name":"player_hurt","fields":{}}`)
	h.Console("mock_event player_hurt; mock_event teamplay_round_start")
	if first, second := h.nextEvent(), h.nextEvent(); first.Action != "player_hurt" || second.Action != "round_start" {
		t.Errorf("got %s, then %s", first.Action, second.Action)
	}
}

func TestLiveBridgeResendsWhatWasNotAcknowledged(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	h.Console("mock_event teamplay_round_start; mock_event teamplay_round_win team 2; mock_event teamplay_round_start")
	var events [3]frame.Message
	for i := range events {
		events[i] = h.nextEvent()
		if e := events[i]; e.Seq != int64(i+1) || e.Boot != h.boot || e.Lost != 0 {
			t.Fatalf("event %d is %+v", i, e)
		}
	}
	h.acknowledge(1)
	if held := replyData[struct{ Backlog int }](t, h.call("ping", "{}")).Backlog; held != 2 {
		t.Errorf("the backlog holds %d", held)
	}

	h.Console("mcp_bridge_reconnect")
	h.accept()
	h.welcome()
	if again := h.nextEvent(); again.Seq != 2 || again.Lost != 0 || again.AgeMs <= events[1].AgeMs || string(again.Payload) != `{"winner":2}` {
		t.Errorf("got %+v, want %+v", again, events[1])
	}
}

func TestLiveBridgeOverflowCostsOnlyTheNoisySource(t *testing.T) {
	t.Parallel()
	const capacity, rounds, noisePerRound = 8192, 4, 3000
	h := connectToBridge(t)
	replyData[any](t, h.call("ping", "{}"))
	loadProbe(t, h.Live)
	for range rounds {
		h.Console("mock_event teamplay_round_start")
		h.Console(fmt.Sprint("probe_flood ", noisePerRound))
	}
	h.Console("mcp_bridge_reconnect")
	h.accept()
	h.welcome()

	var seq, lost int64
	count := map[string]int{}
	for i := range capacity {
		event := h.nextEvent()
		if event.Seq != seq+event.Lost+1 {
			t.Fatalf("event %d follows %d, with %d lost", event.Seq, seq, event.Lost)
		}
		seq, lost = event.Seq, lost+event.Lost
		count[event.Action]++
		if i%1000 == 0 {
			h.acknowledge(seq)
		}
	}
	if total := int64(rounds * (noisePerRound + 1)); count["round_start"] != rounds || seq != total || lost != total-capacity {
		t.Errorf("got %v up to %d, with %d lost", count, seq, lost)
	}
}
