// Package plugin is both ends of the link to a game server: the SourcePawn
// source of the bridge plugin, and the [Link] that talks to it over a TCP socket
// or RCON. It also holds the engine's rules for console lines, in [Split] and
// [Quote].
package plugin
