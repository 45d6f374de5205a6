//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type sshHost struct {
	options           []string // with which ssh reaches it under any host name
	url, keyFile, key string   // for SFTP; key is the host's fingerprint
}

// startSSHD starts a private sshd on loopback, whose sessions have the given home folder and run the test binary as the program.
func startSSHD(t *testing.T, home string) sshHost {
	t.Helper()
	sshd, err := exec.LookPath("sshd")
	if err != nil {
		sshd, err = exec.LookPath("/usr/sbin/sshd")
	}
	if _, noClient := exec.LookPath("ssh"); err != nil || noClient != nil {
		t.Skip("needs sshd and ssh, from Debian's openssh-server")
	}
	account, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	dir, port := t.TempDir(), freePort(t)
	in := func(name string) string { return filepath.Join(dir, name) }
	for _, key := range []string{"host", "client"} {
		finish(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", in(key))).want(t, 0)
	}
	putFile(t, in("known_hosts"), fmt.Sprintf("[127.0.0.1]:%d %s", port, fileText(t, in("host.pub"))))
	putFile(t, in("sshd_config"), fmt.Sprintf("ListenAddress 127.0.0.1:%d\nHostKey %s\nAuthorizedKeysFile %s\nPidFile none\nSubsystem sftp internal-sftp\n"+
		"StrictModes no\nAuthenticationMethods publickey\nPermitUserRC no\nSetEnv %s=1 HOME=%s GORACE=atexit_sleep_ms=0\n",
		port, in("host"), in("client.pub"), asProgram, home))
	putFile(t, in("ssh_config"), fmt.Sprintf("HostName 127.0.0.1\nPort %d\nIdentityFile %s\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile %s\n",
		port, in("client"), in("known_hosts")))

	if check := finish(t, exec.Command(sshd, "-t", "-f", in("sshd_config"))); strings.Contains(check.stderr, "privilege separation") {
		t.Skipf("sshd cannot run as root until its folder is made: %s", check.stderr)
	}
	putFile(t, in("log"), "")
	server := exec.Command(sshd, "-D", "-f", in("sshd_config"), "-E", in("log"))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait() // it reports the signal
		if t.Failed() {
			t.Logf("sshd's log:\n%s", fileText(t, in("log")))
		}
	})
	eventually(t, "sshd listens", func() bool { return strings.Contains(fileText(t, in("log")), "Server listening") })
	fingerprint := strings.Fields(finish(t, exec.Command("ssh-keygen", "-l", "-f", in("host.pub"))).stdout)[1]
	return sshHost{[]string{"-F", in("ssh_config"), "-l", account.Username}, fmt.Sprintf("sftp://%s@127.0.0.1:%d", account.Username, port), in("client"), fingerprint}
}

// TestStdioOverSSH runs the client entry that docs/agents.md gives for a game on a VPS.
func TestStdioOverSSH(t *testing.T) {
	t.Parallel()
	var documented struct{ MCPServers map[string]stdioEntry }
	line := regexp.MustCompile(`(?m)^\{"mcpServers".*"command": "ssh".*$`).FindString(fileText(t, "../../docs/agents.md"))
	if err := json.Unmarshal([]byte(line), &documented); err != nil {
		t.Fatalf("the page has no entry for ssh: %v", err)
	}
	entry := documented.MCPServers["sourcemod"]

	home, game := t.TempDir(), emptyGame(t)
	options := startSSHD(t, home).options
	putFile(t, filepath.Join(home, ".config/sourcemod-mcp/config.json"), fileText(t, writeConfig(t, object{"paths": object{"gameRoot": game}})))
	putFile(t, filepath.Join(home, "go/bin/.keep"), "")
	if err := os.Symlink(command(t).Path, filepath.Join(home, "go/bin/sourcemod-mcp")); err != nil {
		t.Fatal(err)
	}

	ssh := exec.Command(entry.Command, slices.Concat(options, entry.Args)...)
	ssh.Stderr = t.Output()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "0"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: ssh, TerminateDuration: patience}, nil)
	if err != nil {
		t.Fatal(err)
	}
	content := strings.Repeat("hostname \"Café\"\r\n~.\n", 10_000)
	callTool(t, session, "cfg_write", object{"path": "remote.cfg", "content": content})
	if fileText(t, filepath.Join(game, "cfg", "remote.cfg")) != content {
		t.Error("the file differs from what was sent")
	}
	if err := session.Close(); err != nil {
		t.Errorf("the program did not end well with the session: %v", err)
	}
}
