// Package plugin is both ends of the link to a game server: the SourcePawn
// source of the bridge plugin, and the [Link] that talks to it over a TCP socket
// or RCON. It also holds the engine's rules for console lines, in [Split] and
// [Quote].
//
// # Choosing a carrier
//
// With both carriers set up, a ping goes out on the socket first, unless a result came in the last
// 50 ms. The call takes the socket if that is answered within 2 s, and until it is, calls go
// straight to RCON. A call that then waits 2 s on the socket moves to RCON only if the plugin,
// asked over RCON, promises to skip it. A second client never displaces a plugin that answers a
// ping.
//
// # Loading plugins
//
// The outcome is read from "sm plugins info" before and after, never from what the change printed.
// Loading a plugin that already runs is a failure, and so is unloading one that does not.
//
// No command shows SourceMod's load lock, so each reload first asks it to load a file that cannot
// exist, mcp_bridge.smx/is_loading_locked.smx. The server's console shows that this failed.
//
// The bridge plugin is reloaded over RCON where possible. With the socket alone, a build that fails
// to load cannot say why, and must be brought back from the server's console.
//
// # The older plugin
//
// The Node server's plugin is served on the socket while there are no tokens. It sends no hello,
// its events have no boot, seq or ageMs, and it drops the link at each map change. Its ping gives
// "pong". It knows only the actions ping, console, query_state, plugins, capture_errors,
// record_events, reproduce and dump_plugin_state, and its players have no SteamID, team name,
// score, ping or address.
package plugin
