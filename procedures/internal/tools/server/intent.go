package server

import (
	"context"
	"encoding/json"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const SendIntentDoc = "Send one raw action to the bridge plugin; prefer the dedicated tool where there is one. " +
	"Actions and their payloads: ping; console {command}; query_state; plugins {op: load|unload|reload, name}; " +
	"capture_errors and record_events {enabled}; reproduce {scenario, params}; dump_plugin_state {plugin, key}. " +
	"console works on either carrier, asks for confirmation as rcon_exec does, and over the socket cuts output at 64 KB and says truncated. " +
	"After a timeout the outcome is unknown, and nothing is sent again." + brief.Advice

type intentInput struct {
	game.Target
	Action    string        `json:"action" validate:"required,max=63" jsonschema_description:"Such as ping or console."`
	Payload   router.Object `json:"payload,omitempty" jsonschema_description:"The action's arguments."`
	TimeoutMs int           `json:"timeoutMs,omitempty" default:"10000" validate:"min=1,max=60000" jsonschema_description:"How long to wait for the answer."`
	gate.Confirmation
	brief.Option
}

type IntentResult struct {
	Reply
	gate.Preview
}

func (t Tools) SendIntent(ctx context.Context, in intentInput) (IntentResult, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(in.TimeoutMs)*time.Millisecond)
	defer cancel()

	var line string
	if command, isText := in.Payload["command"].(string); isText && in.Action == plugin.ActionConsole { // the link refuses any other type
		if err := plugin.CheckLine(command); err != nil {
			return IntentResult{}, err
		}
		line = command
	}
	if held, needed := in.Hold(ctx, line); needed {
		return IntentResult{Preview: held}, nil
	}
	switch in.Action {
	case plugin.ActionCaptureErrors:
		return flipSwitch(ctx, in.Payload, "capturing", t.collector.SetCapturing)
	case plugin.ActionRecordEvents:
		return flipSwitch(ctx, in.Payload, "recording", t.collector.SetRecording)
	}
	answer, err := t.ask(ctx, in.Action, in.Payload)
	return IntentResult{Reply: answer}, err
}

// Reply is the bridge plugin's answer to an action.
type Reply struct {
	OK    bool        `json:"ok"`
	Error string      `json:"error,omitempty"`
	Data  router.JSON `json:"data,omitempty"`
	brief.Result
}

func (t Tools) ask(ctx context.Context, action string, payload router.Object) (Reply, error) {
	answer, err := t.link.Send(ctx, action, payload)
	return Reply{OK: answer.OK, Data: router.JSON(answer.Data), Error: answer.Error}, err
}

// flipSwitch answers an intent whose switch we hold, not the plugin.
func flipSwitch(ctx context.Context, payload router.Object, state string, set func(context.Context, bool) error) (IntentResult, error) {
	enabled, given := payload["enabled"].(bool)
	if !given {
		return IntentResult{}, router.Errorf(router.BadRequest, "payload.enabled: must be true or false")
	}
	if err := set(ctx, enabled); err != nil {
		return IntentResult{}, err
	}
	data, err := json.Marshal(map[string]bool{state: enabled})
	return IntentResult{Reply: Reply{OK: true, Data: data}}, err
}
