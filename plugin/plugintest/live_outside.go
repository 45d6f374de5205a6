package plugintest

import (
	"context"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcon"
)

const (
	envGame         = "SM_MCP_TEST_GAME"
	envRCON         = "SM_MCP_TEST_RCON"
	envRCONPassword = "SM_MCP_TEST_RCON_PASSWORD"
)

// outside is the running server that the environment names. One client serves
// every test, so that a wrong password is tried once and earns no ban.
var outside struct {
	turn   sync.Mutex
	holder atomic.Pointer[string] // the name of the test that has the turn
	client *rcon.Client
}

func usesOutsideServer() bool { return os.Getenv(envGame) != "" }

func borrowOutsideServer(t testing.TB, options LiveOptions) *Live {
	t.Helper()
	l := &Live{t: t, GameDir: os.Getenv(envGame), RCONAddress: os.Getenv(envRCON), RCONPassword: os.Getenv(envRCONPassword)}
	if l.RCONAddress == "" || l.RCONPassword == "" {
		t.Fatalf("%s also needs %s and %s", envGame, envRCON, envRCONPassword)
	}
	if len(options.Args) > 0 {
		RequireMock(t)
	}
	if options.Socket && !l.hasSocketExtension() {
		t.Skipf("needs the socket extension, which %s lacks", l.GameDir)
	}

	takeTurn(t)
	if outside.client == nil {
		outside.client = rcon.NewClient(l.RCONAddress, l.RCONPassword)
	}
	t.Cleanup(outside.client.Disconnect)
	l.run = func(ctx context.Context, line string) (string, error) {
		replies, err := outside.client.Exec(ctx, line)
		return strings.Join(replies, ""), err
	}
	return l
}

func takeTurn(t testing.TB) {
	t.Helper()
	if holder := outside.holder.Load(); holder != nil && strings.HasPrefix(t.Name()+"/", *holder+"/") {
		t.Skipf("needs a second server, and %s names only one", envGame)
	}
	outside.turn.Lock()
	outside.holder.Store(new(t.Name()))
	t.Cleanup(func() {
		outside.holder.Store(nil)
		outside.turn.Unlock()
	})
}

func (l *Live) hasSocketExtension() bool {
	for _, folder := range []string{"", "x64"} {
		for _, name := range []string{"socket.ext.so", "socket.ext.dll"} {
			if _, err := os.Stat(l.sourceModPath("extensions", folder, name)); err == nil {
				return true
			}
		}
	}
	return false
}
