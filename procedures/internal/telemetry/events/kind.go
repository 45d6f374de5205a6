package events

import (
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// The kinds of event, which compete for room in the store. Their values are
// stored, and shown when some are missing.
const (
	peopleKind = "events of chat, joins and maps"
	printKind  = "plugin_print events"
	errorKind  = "sm_error events"
	otherKind  = "game events and plugins' own events"
)

// peopleActions come at the pace of people, and no plugin can emit them.
var peopleActions = Actions{
	plugin.EventPlayerSay, plugin.EventPlayerChat, plugin.EventPlayerConnect, plugin.EventPlayerDisconnect, PlayerModerated, plugin.EventMapStart,
}

func kindOf(action string) string {
	switch {
	case slices.Contains(peopleActions, action):
		return peopleKind
	case action == plugin.EventPrint:
		return printKind
	case action == plugin.EventError:
		return errorKind
	}
	return otherKind
}

// touch reports whether the actions select any event of a kind.
func (a Actions) touch(kind string) bool {
	return len(a) == 0 || slices.ContainsFunc(a, func(action string) bool { return kindOf(action) == kind })
}
