// Package transport holds the doors to a [router.Router]: MCP on stdio
// ([ServeStdio]), MCP and tRPC over HTTP ([NewHandler]), and forwarding between
// processes that share one folder ([Group]).
//
// A door finds out who is calling and carries bytes. What a call may do, and
// whether its input is valid, is for the router to say.
package transport
