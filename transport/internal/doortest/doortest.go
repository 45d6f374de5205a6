// Package doortest holds a small application and the helpers with which the tests of every door call it.
package doortest

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Quiet is a logger that writes nothing.
var Quiet = slog.New(slog.DiscardHandler)

// Member is the caller at a door that asks for no secret.
var Member = router.Caller{ID: "1", Role: "member", Device: "stdio"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Eventually waits until holds is true, and fails the test after a minute.
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// ToolCall returns a JSON-RPC request that calls a tool.
func ToolCall(id int, name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, name, arguments)
}

// Ping returns a JSON-RPC request that does nothing.
func Ping(id int) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping"}`, id) }
