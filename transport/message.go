package transport

import (
	"bytes"
	"encoding/json"
	"iter"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// maxMessageBytes bounds an HTTP body and a line on stdio.
const maxMessageBytes = 8 << 20

// maxBatchCalls bounds the calls in one message.
const maxBatchCalls = 100

type (
	rawUpdate  = router.Update[json.RawMessage]
	rawUpdates = iter.Seq2[rawUpdate, error]
)

// splitBatch returns the messages of a JSON-RPC batch, or data itself if it is not one.
func splitBatch(data []byte) (parts []json.RawMessage, batch bool) {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) && json.Unmarshal(data, &parts) == nil {
		return parts, true
	}
	return []json.RawMessage{data}, false
}
