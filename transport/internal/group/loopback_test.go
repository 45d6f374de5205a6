package group_test

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// pairWithoutSockets joins two processes in a folder whose path no Unix socket can have.
func pairWithoutSockets(t *testing.T) (leader, follower *process, file string, contents map[string]string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), strings.Repeat("x", 120))
	leader, follower = join(t, dir, "a"), join(t, dir, "b")
	file = filepath.Join(dir, "group", "loopback.json")
	if err := json.Unmarshal(must(os.ReadFile(file)), &contents); err != nil {
		t.Fatal(err)
	}
	return leader, follower, file, contents
}

func TestThePortServesNobodyWithoutTheToken(t *testing.T) {
	t.Parallel()
	leader, follower, file, contents := pairWithoutSockets(t)
	if mode := must(os.Stat(file)).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the tokens' file has the mode %o", mode)
	}
	expect(t, contents["address"], "127.0.0.1:")

	const call = `{"caller":{"ID":"1","Role":"member"},"path":"notes.post","input":"eyJ0ZXh0IjoiYSJ9"}` + "\n"
	for token, served := range map[string]bool{"": false, contents["leaderToken"]: false, contents["followerToken"]: true} {
		conn := must(net.Dial("tcp", contents["address"]))
		defer conn.Close()
		must(io.WriteString(conn, token+call))
		if reply, _ := io.ReadAll(conn); len(reply) > 0 != served {
			t.Errorf("with the token %q the leader sent %q", token, reply)
		}
	}
	expect(t, follower.call(t.Context(), "notes.list", ""), `{"notes":["a"]}`)
	leader.Leave()
	expect(t, follower.call(t.Context(), "whoami", ""), `"b|`)
}

func TestNoCallGoesToWhoeverTookThePort(t *testing.T) {
	t.Parallel()
	_, follower, file, contents := pairWithoutSockets(t)
	other := must(net.Listen("tcp", "127.0.0.1:0"))
	defer other.Close()
	contents["address"] = other.Addr().String()
	if err := os.WriteFile(file, must(json.Marshal(contents)), 0o600); err != nil {
		t.Fatal(err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	result := follower.callLater(ctx, "whoami")
	conn := must(other.Accept())
	defer conn.Close()
	must(io.WriteString(conn, contents["followerToken"]+`{"version":"v1"}`+"\n"))
	if heard, _ := io.ReadAll(conn); string(heard) != contents["followerToken"] {
		t.Errorf("the follower sent %q", heard)
	}
	cancel()
	expect(t, <-result, "CLIENT_CLOSED_REQUEST")
}
