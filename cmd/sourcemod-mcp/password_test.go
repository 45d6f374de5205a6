package main

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func TestDoctorTriesAWrongPasswordOnce(t *testing.T) {
	t.Parallel()
	game, err := plugintest.NewSimulator(plugintest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.Close)
	_, port, _ := net.SplitHostPort(game.RCONAddress)
	dataDir := t.TempDir()
	config := writeConfig(t, object{
		"dataDir": dataDir, "rcon": object{"port": port, "password": "wrong"},
		"socket": object{"port": freePort(t), "pluginToken": "a", "serverToken": "b"}, // shortens the wait for a plugin to dial
	})
	doctor := func(attempts int, flags ...string) {
		t.Helper()
		runProgram(t, append([]string{"doctor", config}, flags...)...).want(t, 1, "--retry-password", "removeip")
		if game.WrongPasswords() != attempts {
			t.Fatalf("%d attempts, want %d", game.WrongPasswords(), attempts)
		}
		if err := os.Chtimes(filepath.Join(dataDir, "rcon-refused-default"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	doctor(1)
	doctor(1)
	doctor(2, "--retry-password")
}
