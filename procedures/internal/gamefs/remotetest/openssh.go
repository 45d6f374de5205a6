package remotetest

import (
	"crypto/ed25519"
	"encoding/pem"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// OpenSSH starts sshd as on a VPS: with a shell, and forwarding ports to loopback.
func OpenSSH(t testing.TB, dir string) Host {
	return startSSHD(t, dir, "PermitOpen "+loopback+":*")
}

// OpenSSHWithoutShell starts sshd as a hosting company would: for SFTP alone.
func OpenSSHWithoutShell(t testing.TB, dir string) Host {
	return startSSHD(t, dir, "ForceCommand internal-sftp\nDisableForwarding yes\nPermitTTY no")
}

func startSSHD(t testing.TB, dir, rules string) Host {
	sshd, own, port := program(t, "sshd", "openssh-server"), t.TempDir(), freePort(t)
	hostFile, hostKey := newKey(t, own, "host")
	clientFile, clientKey := newKey(t, own, "client")
	authorized := writeFile(t, own, "authorized", "%s", ssh.MarshalAuthorizedKey(clientKey.PublicKey()))
	config := writeFile(t, own, "config", "ListenAddress %s:%s\nHostKey %s\nAuthorizedKeysFile %s\nPidFile none\nStrictModes no\n"+
		"AuthenticationMethods publickey\nPermitUserRC no\nSubsystem sftp internal-sftp\n%s\n",
		loopback, port, pathForDaemon(hostFile), pathForDaemon(authorized), rules)
	if complaint, _ := exec.Command(sshd, "-t", "-f", config).CombinedOutput(); strings.Contains(string(complaint), "privilege separation") {
		t.Skipf("sshd cannot run as root until its folder is made: %s", complaint)
	}
	serve(t, own, port, sshd, "-D", "-e", "-f", pathForDaemon(config))
	return Host{
		remote.Address{Scheme: remote.SFTP, User: userName(t), Host: loopback, Port: port, Dir: pathForDaemon(dir)},
		remote.Credentials{KeyFile: clientFile, HostKey: ssh.FingerprintSHA256(hostKey.PublicKey())},
	}
}

func newKey(t testing.TB, dir, name string) (file string, _ ssh.Signer) {
	_, key, err := ed25519.GenerateKey(nil)
	block := must(ssh.MarshalPrivateKey(must(key, err)(t), ""))(t)
	return writeFile(t, dir, name, "%s", pem.EncodeToMemory(block)), must(ssh.NewSignerFromKey(key))(t)
}
