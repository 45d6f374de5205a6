package plugin_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

func TestConfigMistakes(t *testing.T) {
	for want, config := range map[string]plugin.Config{
		"socket's address": {Listen: "27100"},
		"RCON address":     {RCONAddress: "host", RCONPassword: "x"},
		"or neither":       {Tokens: plugin.Tokens{Plugin: "a"}},
		"without spaces":   {Tokens: plugin.Tokens{Plugin: "a\nserver b", Server: "c"}},
		"up to 128":        {Tokens: plugin.Tokens{Plugin: "a", Server: strings.Repeat("b", 129)}},
		"must differ":      {Tokens: plugin.Tokens{Plugin: "a", Server: "a"}},
	} {
		if _, err := plugin.NewLink(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSettingsKeepTokensOutOfCvars(t *testing.T) {
	files := plugin.Settings("x\"; quit", 1, plugin.Tokens{Plugin: "AAA", Server: "BBB"})
	cfg := string(files["cfg/sourcemod/mcp_bridge.cfg"])
	if len(plugin.Split(cfg)) != 2 || strings.Contains(cfg, "AAA") || string(files["addons/sourcemod/data/mcp_bridge.tokens"]) != "plugin AAA\nserver BBB\n" {
		t.Errorf("got %q", files)
	}
}

func TestBadRequestsAreNotSent(t *testing.T) {
	t.Parallel()
	r := simulate(t, bothCarriers)
	for _, c := range []struct{ action, payload, want string }{
		{"", `{}`, "action is empty"},
		{"ping", `[1]`, "JSON object"},
		{"ping", `{`, "not JSON"},
		{"console", `{"Command":"quit"}`, "payload.command"},
		{"console", `{"command":7}`, "payload.command"},
		{"plugins", `{"op":"unload_all","name":"x"}`, "payload.op"},
		{"plugins", `{"op":"load"}`, "payload.name"},
		{"plugins", `{"op":"load","name":" "}`, "empty"},
		{"plugins", `{"op":"load","name":"a;quit"}`, "semicolon"},
		{"plugins", `{"op":"load","name":"a\"quit"}`, "double quote"},
		{"plugins", `{"op":"load","name":"a\nquit"}`, "newline"},
		{"plugins", `{"op":"load","name":"` + strings.Repeat("a", 252) + `"}`, "255 bytes"},
	} {
		_, err := r.link.Send(t.Context(), c.action, json.RawMessage(c.payload))
		wantError(t, err, plugin.ErrInvalid, c.want)
	}
	_, err := r.link.RCON(t.Context(), strings.Repeat("a", 600))
	wantError(t, err, plugin.ErrInvalid, "510")
	if sent := append(r.sim.Commands(), r.sim.Actions()...); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
}

func TestAnIntentIsNeverSentTwice(t *testing.T) {
	t.Parallel()
	for _, c := range []carriers{bothCarriers, rconOnly} {
		r := simulate(t, c)
		r.sim.Ignore(plugin.ActionReproduce)
		ctx, timeOut := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := r.link.Send(ctx, plugin.ActionReproduce, nil)
			failed <- err
		}()
		until(t, "the intent arrives", func() bool { return len(r.sim.Actions()) > 0 })
		timeOut()
		wantError(t, <-failed, plugin.ErrOutcomeUnknown, "outcome unknown")
		r.wantResumed()
		if actions := r.sim.Actions(); slices.Contains(actions[1:], "reproduce") {
			t.Errorf("the plugin got %q", actions)
		}
	}
}

func TestFlushFetchesWithoutAWatcher(t *testing.T) {
	t.Parallel()
	r := simulate(t, rconOnly)
	r.sim.Emit("first", nil)
	if err := r.link.Flush(within(t, time.Millisecond)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with no reader yet, it must wait, and gave %v", err)
	}
	log := readEvents(t, r.link)
	if err := r.link.Flush(t.Context()); err != nil || len(log.of("first")) != 1 {
		t.Fatalf("got %+v, %v", log.of("first"), err)
	}

	const sent, backlog = 9000, 8192
	thaw := r.sim.Freeze() // so that no poll falls within the burst
	for i := range sent {
		r.sim.Emit("burst", map[string]int{"i": i})
	}
	thaw()
	if err := r.link.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	if events := log.of("burst"); len(events) != backlog || events[0].Lost != sent-backlog {
		t.Errorf("got %d events", len(events))
	}
}

func TestAListingThatLacksAnEntryIsRefused(t *testing.T) {
	t.Parallel()
	r := simulate(t, rconOnly)
	r.sim.Handle("sm", func(args []string) string {
		return map[string]string{"plugins list": "[SM] Listing 2 plugins:\n", "plugins info 1": "  Filename: a.smx\n"}[strings.Join(args, " ")]
	})
	_, err := r.link.Plugins(t.Context())
	wantError(t, err, plugin.ErrUnreachable, "has 2 entries", "describes 1")
}
