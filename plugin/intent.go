package plugin

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

const (
	maxIntentBytes      = 8192
	maxOlderIntentBytes = 7000
)

// A Reply is the plugin's answer to an intent.
type Reply struct {
	OK    bool            `json:"ok"`
	Data  json.RawMessage `json:"data,omitempty"`
	Error string          `json:"error,omitempty"`
	Via   Carrier         `json:"via"`
}

// An intent is an encoded message for the plugin.
type intent struct {
	id   string
	body []byte
}

var lastIntentID atomic.Int64

// Send runs one of the plugin's actions. The payload must encode as a JSON object
// or null. An action that the plugin refuses is a Reply, not an error.
//
// The actions console and plugins are [Link.Console] and [Link.Load] with its
// kin, so they work without the plugin.
func (l *Link) Send(ctx context.Context, action string, payload any) (Reply, error) {
	raw, err := encodePayload(payload)
	if err != nil {
		return Reply{Via: ViaNone}, err
	}
	var reply Reply
	switch action {
	case "":
		err = invalidf("the action is empty")
	case ActionConsole:
		reply, err = l.sendConsole(ctx, raw)
	case ActionPlugins:
		reply, err = l.sendPlugins(ctx, raw)
	default:
		reply, err = l.sendIntent(ctx, action, raw)
	}
	if err != nil {
		return Reply{Via: ViaNone}, err
	}
	return reply, nil
}

func (l *Link) sendIntent(ctx context.Context, action string, payload json.RawMessage) (Reply, error) {
	in := newIntent(action, payload)
	if len(in.body) > maxIntentBytes {
		return Reply{}, invalidf("the intent is %d bytes long, and the plugin's limit is %d bytes", len(in.body), maxIntentBytes)
	}
	return carry(ctx, l, job[Reply]{
		overSocket: func(ctx context.Context, a *attempt) (Reply, error) { return first(a.send(ctx, in)) },
		overRCON:   func(ctx context.Context, r *remote) (Reply, error) { return r.send(ctx, in) },
	})
}

func encodePayload(payload any) (json.RawMessage, error) {
	if raw, ok := payload.(json.RawMessage); ok && len(raw) == 0 {
		payload = nil
	}
	raw, err := frame.Marshal(payload)
	switch {
	case err != nil:
		return nil, invalidf("the payload is not JSON: %w", err)
	case string(raw) == "null":
		return json.RawMessage("{}"), nil
	case !bytes.HasPrefix(raw, []byte("{")):
		return nil, invalidf("the payload must be a JSON object")
	}
	return raw, nil
}

func newIntent(action string, payload json.RawMessage) intent {
	id := strconv.FormatInt(lastIntentID.Add(1), 10)
	return intent{id, mustMarshal(frame.Message{ID: id, Type: frame.Intent, Action: action, Payload: payload})}
}

func pingIntent() intent { return newIntent(ActionPing, json.RawMessage("{}")) }

// mustMarshal is for our own values, which hold nothing that JSON cannot.
func mustMarshal(v any) json.RawMessage {
	raw, err := frame.Marshal(v)
	if err != nil {
		panic(err)
	}
	return raw
}

func parseReply(result frame.Message, via Carrier) (Reply, error) {
	var reply Reply
	if err := json.Unmarshal(result.Payload, &reply); err != nil {
		return Reply{}, fmt.Errorf("the plugin's result is unreadable (%w)", err)
	}
	reply.Via = via
	return reply, nil
}

// decode reads the data of a reply to one of our own intents.
func (r Reply) decode(data any) error {
	if !r.OK {
		return invalidf("the plugin refused: %s", r.Error)
	}
	if err := json.Unmarshal(r.Data, data); err != nil {
		return unknownOutcome(fmt.Errorf("the plugin's data is unreadable (%w)", err))
	}
	return nil
}

// stringField matches the key exactly, as the plugin does. A struct would also
// take "Command", which a caller that vets "command" has not seen.
func stringField(payload json.RawMessage, key string) (string, error) {
	var fields map[string]any
	_ = json.Unmarshal(payload, &fields)
	value, ok := fields[key].(string)
	if !ok {
		return "", invalidf("payload.%s must be a string", key)
	}
	return value, nil
}

func first[T any](results []T, err error) (T, error) {
	if err != nil {
		var none T
		return none, err
	}
	return results[0], nil
}
