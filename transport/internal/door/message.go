// Package door holds what every door shares: the limits on a message, and the lifetimes of calls.
package door

import (
	"bytes"
	"encoding/json"
	"iter"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// MaxMessageBytes bounds an HTTP body and a line on stdio.
const MaxMessageBytes = 8 << 20

// MaxBatchCalls bounds the calls in one message.
const MaxBatchCalls = 100

type (
	// An Update is one item of a subscription, as JSON.
	Update = router.Update[json.RawMessage]
	// Updates is what a subscription sends.
	Updates = iter.Seq2[Update, error]
)

// SplitBatch returns the messages of a JSON-RPC batch, or data itself if it is not one.
func SplitBatch(data []byte) (parts []json.RawMessage, batch bool) {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) && json.Unmarshal(data, &parts) == nil {
		return parts, true
	}
	return []json.RawMessage{data}, false
}

// Unanswered stands in for the answer to a question whose client has gone, so that the call ends.
func Unanswered(question jsonrpc.ID) *jsonrpc.Response {
	return &jsonrpc.Response{ID: question, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "the client went before it answered"}}
}
