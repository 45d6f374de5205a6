package plugin

// The actions that [Link.Send] can ask of the bridge plugin. docs/reference/protocol.md
// has the payload and the result of each.
const (
	ActionPing          = "ping"
	ActionConsole       = "console"
	ActionPlugins       = "plugins"
	ActionListPlugins   = "list_plugins"
	ActionQueryState    = "query_state"
	ActionCvarInfo      = "cvar_info"
	ActionComplete      = "complete"
	ActionHookEvent     = "hook_event"
	ActionReproduce     = "reproduce"
	ActionDumpState     = "dump_plugin_state"
	ActionCaptureErrors = "capture_errors"
	ActionRecordEvents  = "record_events"
)

// The values of [Event.Action] that the bridge plugin emits unasked. Hooked game
// events and other plugins' own events have other names.
const (
	EventPlayerConnect    = "player_connect"
	EventPlayerDisconnect = "player_disconnect"
	EventPlayerDeath      = "player_death"
	EventPlayerSay        = "player_say"
	EventPlayerChat       = "player_chat" // the older plugin's name for player_say
	EventRoundStart       = "round_start"
	EventRoundActive      = "round_active"
	EventRoundEnd         = "round_end"
	EventMapStart         = "map_start"
	EventPrint            = "plugin_print"
	EventError            = "sm_error"
)
