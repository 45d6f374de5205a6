package remotetest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// winePrefix is the folder that holds Wine's drive C, or "" for a test that does not run under Wine.
// Under Wine the hosts are still Linux's own daemons, and see a test's files by their Linux paths.
var winePrefix = strings.TrimPrefix(os.Getenv("WINECONFIGDIR"), `\??\`)

// pathForDaemon returns the path by which a daemon knows a local file.
func pathForDaemon(file string) string {
	drive := filepath.VolumeName(file)
	rest := filepath.ToSlash(file[len(drive):])
	if winePrefix != "" && strings.EqualFold(drive, "C:") {
		return pathForDaemon(winePrefix) + "/drive_c" + rest
	}
	return rest
}

// Wine can start a Linux program, but cannot wait for it or end it. So this script
// connects to the test, and ends the daemon when the test hangs up or dies.
// sshd refuses a key that others may read, and Wine has no way to say so of a file.
const leashScript = `exec 3<>"/dev/tcp/127.0.0.1/$0"; chmod 600 "$1"/*; log=$2; shift 2
"$@" >"$log" 2>&1 3<&- & read -r <&3; kill $!`

func startFromWine(t testing.TB, own, log string, daemon []string) {
	listener, port := listen(t)
	start := exec.Command("start", append([]string{"/unix", "/bin/bash", "-c", leashScript, port, pathForDaemon(own), pathForDaemon(log)}, daemon...)...)
	must(0, start.Run())(t)
	must(0, listener.(*net.TCPListener).SetDeadline(deadline()))(t)
	leash := must(listener.Accept())(t)
	t.Cleanup(func() { _ = leash.Close() })
}
