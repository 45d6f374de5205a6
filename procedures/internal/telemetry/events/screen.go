package events

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	withheldText    = "[withheld]"
	withheldAddress = "[address]"
)

var (
	// The engine speaks IPv4 only.
	addressPattern = regexp.MustCompile(`\d{1,3}(\.\d{1,3}){3}\b(:\d+)?`)
	addressFields  = []string{"address", "ip"}
	playerActions  = []string{plugin.EventPlayerConnect, plugin.EventPlayerDisconnect, plugin.EventPlayerDeath, plugin.EventPlayerSay, plugin.EventPlayerChat}
)

// A Screen decides what of an event or error is stored, and what each role sees.
//
//   - Secrets are masked before anything is kept.
//   - What a scratch script prints or throws can hold its source, and is never stored.
//   - What a plugin prints or emits can hold anything, and is for admins.
//   - Addresses, and which admin acted on a player, are for moderators.
//   - Paths on the game's machine, and on whatever compiled a plugin, are for admins.
type Screen struct {
	Mask secret.Mask
	// GameRoot is where the paths that others see start.
	GameRoot string
}

// Payload returns what a role may see of an event. It may be shared, and must not be changed.
func (s Screen) Payload(e Event, role access.Role) router.Object {
	if role.Includes(access.Admin) {
		if e.decoded != nil {
			return e.decoded()
		}
		return decode(e.whole())
	}
	return s.restrict(e.Action, decode(e.Payload), role)
}

// restrict is Payload for a role below admin. It may change the payload that it is given.
func (s Screen) restrict(action string, payload router.Object, role access.Role) router.Object {
	if source, ok := payload["plugin"]; ok && action != plugin.EventError {
		payload = router.Object{"plugin": source, "withheld": true}
	}
	if action == PlayerModerated && !role.Includes(access.Moderator) {
		delete(payload, "admin_name")
		delete(payload, "admin_steamid")
	}
	rewrite(payload, func(field, text string) string {
		switch {
		case slices.Contains(addressFields, strings.ToLower(field)) && !role.Includes(access.Moderator):
			return withheldAddress
		case slices.Contains(playerActions, action) || action == PlayerModerated: // a player's text is no path of ours
			return hideAddresses(text, role)
		case action == plugin.EventError && (field == "file" || field == "stack"):
			text = s.shortenFrame(text)
		}
		return s.Text(text, role)
	})
	return payload
}

// Text returns what a role may see of a text that came from the game or its machine, and holds no secret.
func (s Screen) Text(text string, role access.Role) string {
	if role.Includes(access.Admin) {
		return text
	}
	return hideAddresses(s.shortenPaths(text), role)
}

// Error returns what a role may see of an error.
func (s Screen) Error(e errorlog.Entry, role access.Role) errorlog.Entry {
	if isScratch(e.Plugin) && !role.Includes(access.Admin) {
		return errorlog.Entry{At: e.At, Plugin: e.Plugin, Message: withheldText}
	}
	e.Message = s.Text(s.Mask.Prose(e.Message), role)
	if !role.Includes(access.Admin) {
		e.File, e.Stack = s.shortenPath(e.File), slices.Clone(e.Stack)
		for i, frame := range e.Stack {
			e.Stack[i] = s.shortenFrame(frame)
		}
	}
	return e
}

// admit makes a new event fit to be kept.
func (s Screen) admit(e Event) Event {
	if s.isPlain(e) {
		return e
	}
	payload := decode(e.Payload)
	rewrite(payload, func(field, text string) string {
		if secret.IsName(field) || field == "cvarvalue" && !namesHarmlessCvar(payload) {
			return secret.Length(len(text))
		}
		return s.Mask.Prose(text)
	})
	e.Payload = encode(payload)

	if source, _ := payload["plugin"].(string); isScratch(source) && (e.Action == plugin.EventPrint || e.Action == plugin.EventError) {
		stub := router.Object{"plugin": source, "withheld": true}
		if e.Action == plugin.EventError {
			stub["message"], stub["count"] = withheldText, e.errors
		}
		e.unstored, e.Payload = e.Payload, encode(stub)
	}
	return e
}

// isPlain spares most events their decoding. All players see what a player
// event holds, so only our own secrets matter, and without escapes they would show.
func (s Screen) isPlain(e Event) bool {
	return slices.Contains(playerActions, e.Action) && bytes.HasPrefix(e.Payload, []byte("{")) &&
		!bytes.ContainsRune(e.Payload, '\\') && s.Mask.Text(string(e.Payload)) == string(e.Payload)
}

func (e Event) whole() json.RawMessage {
	if e.unstored != nil {
		return e.unstored
	}
	return e.Payload
}

func namesHarmlessCvar(payload router.Object) bool {
	name, _ := payload["cvarname"].(string)
	return name != "" && !secret.IsName(name)
}

func isScratch(source string) bool { return strings.Contains(source, plugin.ScratchPrefix) }

func hideAddresses(text string, role access.Role) string {
	if role.Includes(access.Moderator) || strings.Count(text, ".") < 3 {
		return text
	}
	return addressPattern.ReplaceAllLiteralString(text, withheldAddress)
}

// rewrite replaces every string in an object, at any depth.
func rewrite(object map[string]any, change func(field, text string) string) {
	for field, value := range object {
		object[field] = rewriteValue(field, value, change)
	}
}

func rewriteValue(field string, value any, change func(field, text string) string) any {
	switch value := value.(type) {
	case string:
		return change(field, value)
	case map[string]any:
		rewrite(value, change)
	case []any:
		for i, item := range value {
			value[i] = rewriteValue(field, item, change)
		}
	}
	return value
}

// decode reads a payload. One that is missing, or is no object, is empty.
func decode(payload json.RawMessage) router.Object {
	var object router.Object
	if object.UnmarshalJSON(payload) != nil || object == nil {
		return router.Object{}
	}
	return object
}

func encode(payload any) json.RawMessage {
	encoded, _ := json.Marshal(payload) // it is plain data
	return encoded
}
