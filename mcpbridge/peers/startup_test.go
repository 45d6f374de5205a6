package peers

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// compile builds a command from the module in dir, so that each has its own module's libraries.
func compile(b *testing.B, dir, pkg string) string {
	binary := filepath.Join(b.TempDir(), "server.exe")
	cmd := exec.Command("go", "build", "-C", dir, "-o", binary, pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// launch starts a server and returns once it has listed its tools.
func launch(b *testing.B, command []string) (pid int, stop func()) {
	cmd := exec.Command(command[0], command[1:]...)
	requests, replies := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	must(io.WriteString(requests, handshake+`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`+"\n"))
	must(replies.ReadBytes('\n'))
	if list := must(replies.ReadBytes('\n')); !bytes.Contains(list, []byte("inputSchema")) {
		b.Fatalf("no tools were listed: %s", list)
	}
	return cmd.Process.Pid, func() { _, _ = requests.Close(), cmd.Wait() }
}

// idleMiB returns a server's resident memory a second after its first list, or 0 where there is no /proc.
func idleMiB(b *testing.B, command []string) float64 {
	pid, stop := launch(b, command)
	defer stop()
	time.Sleep(time.Second)
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, resident, _ := strings.Cut(string(status), "VmRSS:")
	var kib float64
	_, _ = fmt.Sscan(resident, &kib)
	return kib / 1024
}

// BenchmarkStartUp times the real binary from exec to its first tools/list, with
// its store already made. It takes turns with a server of one tool.
func BenchmarkStartUp(b *testing.B) {
	oneTool, ours := []string{compile(b, ".", "./onetool")}, []string{compile(b, "../..", "./cmd/sourcemod-mcp"), newConfig(b)}
	timeStart := func(command []string) time.Duration {
		start := time.Now()
		_, stop := launch(b, command)
		defer stop()
		return time.Since(start)
	}
	timeStart(ours)
	oneToolMiB, ourMiB := idleMiB(b, oneTool), idleMiB(b, ours)

	var oneToolTime, ourTime time.Duration
	for b.Loop() {
		oneToolTime += timeStart(oneTool)
		ourTime += timeStart(ours)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(oneToolTime.Seconds()*1000/float64(b.N), "one-tool-ms")
	b.ReportMetric(ourTime.Seconds()*1000/float64(b.N), "ours-ms")
	b.ReportMetric(float64(ourTime)/float64(oneToolTime), "time-x")
	if oneToolMiB > 0 {
		b.ReportMetric(oneToolMiB, "one-tool-MiB")
		b.ReportMetric(ourMiB, "ours-MiB")
		b.ReportMetric(ourMiB/oneToolMiB, "memory-x")
	}
}

// newConfig writes a config with no game, whose link listens on a free port.
func newConfig(b *testing.B) string {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	defer free.Close()
	path := filepath.Join(b.TempDir(), "config.json")
	if err := os.WriteFile(path, fmt.Appendf(nil, `{"socket":{"port":%d}}`, free.Addr().(*net.TCPAddr).Port), 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}
