// Package transport holds the doors to a [router.Router]: MCP on stdio
// ([ServeStdio]), MCP and tRPC over HTTP ([NewHandler]), and forwarding between
// processes that share one folder ([Group]).
//
// A door finds out who is calling and carries bytes. What a call may do, and
// whether its input is valid, is for the router to say.
package transport

// maxMessageBytes bounds an HTTP body and a line on stdio.
const maxMessageBytes = 8 << 20

// maxBatchCalls bounds the calls in one message.
const maxBatchCalls = 100
