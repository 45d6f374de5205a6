package procedures

import (
	"cmp"
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const sendIntentDoc = "Send one raw action to the bridge plugin; prefer the dedicated tool where there is one. " +
	"Actions and their payloads: ping; console {command}; query_state; plugins {op: load|unload|reload, name}; " +
	"capture_errors and record_events {enabled}; reproduce {scenario, params}; dump_plugin_state {plugin, key}. " +
	"console works on either carrier, asks for confirmation as rcon_exec does, and over the socket cuts output at 64 KB and says truncated. " +
	"After a timeout the outcome is unknown, and nothing is sent again."

const defaultIntentTimeoutMs = 10_000

type intentInput struct {
	target
	Action    string        `json:"action" validate:"required,max=63" jsonschema_description:"Such as ping or console."`
	Payload   router.Object `json:"payload,omitempty" jsonschema_description:"The action's arguments."`
	TimeoutMs int           `json:"timeoutMs,omitempty" validate:"omitempty,min=1,max=60000" jsonschema_description:"How long to wait for the answer. The default is 10000."`
	confirmation
}

type intentResult struct {
	reply
	preview
}

func sendIntent(ctx context.Context, s *gameServer, in intentInput) (intentResult, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(in.TimeoutMs, defaultIntentTimeoutMs))*time.Millisecond)
	defer cancel()

	switch in.Action {
	case "capture_errors":
		return flipSwitch(ctx, in.Payload, "capturing", s.collector.SetCapturing)
	case "record_events":
		return flipSwitch(ctx, in.Payload, "recording", s.collector.SetRecording)
	case "console":
		line, _ := in.Payload["command"].(string) // the link refuses any other type
		if held, needed := in.hold(line); needed {
			return intentResult{preview: held}, nil
		}
	}
	answer, err := s.ask(ctx, in.Action, in.Payload)
	return intentResult{reply: answer}, err
}

// reply is the bridge plugin's answer to an action.
type reply struct {
	OK    bool        `json:"ok"`
	Data  router.JSON `json:"data,omitempty"`
	Error string      `json:"error,omitempty"`
}

func (s *gameServer) ask(ctx context.Context, action string, payload router.Object) (reply, error) {
	answer, err := s.link.Send(ctx, action, payload)
	return reply{OK: answer.OK, Data: router.JSON(answer.Data), Error: answer.Error}, err
}
