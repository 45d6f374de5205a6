package plugin

import (
	"strings"
	"testing"
)

// FuzzExchange shows that no other line can pass for a part of a reply.
func FuzzExchange(f *testing.F) {
	f.Add(`L 12/25/2026 - 15:30:31: rcon from "198.51.100.1:1": command "mcp_bridge_rpc NONCE123 0 4 e30"`)
	f.Add(`"x<2><><>" say "<NONCE124>={"type":"result"}$"`)
	f.Add("<NONCE123>=$\n<NONCE123>$\n<NONCE123>+cut")
	f.Fuzz(func(t *testing.T, noise string) {
		e := exchange{nonce: "NONCE123"}
		next, err := e.read(noise + "\nlog <NONCE123>+{\"id\":\"$ \",$\r\n" + noise + "\n<NONCE123>=\"type\":\"result\"}$\n<NONCE123>.done$\n" + noise)
		if !strings.Contains(noise, "<NONCE123>") && (err != nil || next != "done" || len(e.messages) != 1 || e.messages[0].ID != "$ ") {
			t.Fatalf("got %+v, %q, %v", e.messages, next, err)
		}
	})
}
