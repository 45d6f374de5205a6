package plugin

// The actions that [Link.Send] can ask of the bridge plugin. docs/reference/protocol.md
// lists the fields of each. These others have no constant:
//   - withdraw goes over RCON, to take back intents that wait on the socket. first and last count the
//     host's messages on that connection, from 1 after the welcome. If it succeeds, the plugin skips them.
//   - runs gives the text of the record of runs, and the last wait of 5 s or more for a frame.
//   - frame_times gives count, p50Ms, p99Ms, maxMs and hitches for each of the last five minutes, and for
//     all of them as recent. now and minute count from 1970.
//   - start_profile starts SourceMod's profiler, unless framesOnly is set or somebody else's runs. The
//     profile ends at stop_profile, after its seconds, or when the plugin unloads.
//   - stop_profile gives the same five figures. lateMs is the time by which frames of two ticks or more
//     overran, and paused tells of a map change or hibernation.
const (
	// ActionPing gives the versions and the state of the link. digest is that of the plugin's source,
	// frames counts from its load, and socket is unavailable, disconnected, connecting or connected. With
	// cost, it adds {frames, p50Us, p99Us, maxUs}: the time that the carriers and event hooks took in each
	// frame in which they had work, since the last such ping.
	ActionPing = "ping"
	// ActionConsole sets interrupted if a plugin called ServerCommandEx while the command ran. SourceMod
	// has one capture, so the output lacks what came after.
	ActionConsole = "console"
	// ActionPlugins waits for the outcome and reads it back. Asked to unload or reload itself, the bridge
	// plugin answers first, without running.
	ActionPlugins = "plugins"
	// ActionListPlugins gives each status as running, paused, error or failed. SourceMod hides plugins
	// that never started from it.
	ActionListPlugins = "list_plugins"
	// ActionQueryState gives each player's userid, client, name, steamid, team, teamName, bot, alive,
	// inGame, score, ping, connectedSeconds and address, and gagged and muted where basecomm runs. steamid
	// is empty until Steam confirms it. score is the engine's count of frags, not TF2's points.
	ActionQueryState = "query_state"
	// ActionCvarInfo fails on an unknown name or a command. flags are in lower case.
	ActionCvarInfo = "cvar_info"
	// ActionComplete matches the start of command and cvar names, in any case.
	ActionComplete = "complete"
	// ActionHookEvent makes a game event arrive as an event of its name. fields maps each name to string,
	// int, float, bool or player; a player field F adds F_name and F_steamid. Calls add up. It fails for
	// an event that the game lacks, and for the fields address and ip.
	ActionHookEvent = "hook_event"
	// ActionReproduce runs force_round_start, spawn_bot (with params.count) or a scenario of another
	// plugin. The first two are ok only if the plugin saw their outcome.
	ActionReproduce = "reproduce"
	// ActionDumpState fails if the plugin is not running, exposes nothing, or lacks the key.
	ActionDumpState = "dump_plugin_state"
	// ActionCaptureErrors and ActionRecordEvents only echo, since the host holds those switches.
	ActionCaptureErrors = "capture_errors"
	ActionRecordEvents  = "record_events"
)

// The values of [Event.Action] that the bridge plugin emits unasked. Hooked game
// events and other plugins' own events have other names.
//
// Player events come from the game's own events, never from text, and hold no address. A Spy's feigned
// death is none. round_active is the opening of an arena round's gates. The map that is running when the
// plugin loads has no map_start.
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
