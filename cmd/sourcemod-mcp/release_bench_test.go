package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// BenchmarkAgainstRelease has the last release's binary and this checkout's take
// turns at real tools on stdio. Each has a game and a config of its own.
func BenchmarkAgainstRelease(b *testing.B) {
	binaries := [2]string{buildRelease(b), buildBinary(b, "../..")}
	for _, job := range []struct {
		name    string
		prepare func(b *testing.B, binary string) (work func())
	}{
		{"get_recent_events", recentEventsJob},
		{"cfg_read", cfgReadJob},
		{"send_intent", pingJob},
		{"cfg_write", cfgWriteJob},
		{"rcon_exec", rconExecJob},
		{"eval", evalJob},
	} {
		b.Run(job.name, func(b *testing.B) {
			takeTurns(b, [2]func() time.Duration{timed(job.prepare(b, binaries[0])), timed(job.prepare(b, binaries[1]))})
		})
	}
	b.Run("start-up", func(b *testing.B) { compareStarts(b, binaries) })
}

func timed(work func()) func() time.Duration {
	return func() time.Duration {
		start := time.Now()
		work()
		return time.Since(start)
	}
}

// takeTurns reports the median times of the release and of this checkout, and their ratio.
func takeTurns(b *testing.B, sides [2]func() time.Duration) {
	const callsPerTurn = 10
	var times [2][]time.Duration
	for b.Loop() {
		for i, side := range sides {
			for range callsPerTurn {
				times[i] = append(times[i], side())
			}
		}
	}
	var micros [2]float64
	for i := range times {
		slices.Sort(times[i])
		micros[i] = times[i][len(times[i])/2].Seconds() * 1e6
	}
	b.ReportMetric(0, "ns/op")
	reportBoth(b, "µs", micros)
}

func reportBoth(b *testing.B, unit string, values [2]float64) {
	b.ReportMetric(values[0], "release-"+unit)
	b.ReportMetric(values[1], "now-"+unit)
	b.ReportMetric(values[1]/values[0], "x-"+unit)
}

func recentEventsJob(b *testing.B, binary string) func() {
	client, game := onSimulator(b, binary, plugin.ViaSocket)
	ann := game.Join(1, 2, "Ann")
	for i := range 60 {
		game.Say(ann, fmt.Sprintf("line %d of an evening's chat", i))
	}
	request := toolRequest(b, "get_recent_events", object{"limit": 50})
	eventually(b, "the chat has arrived", func() bool { return bytes.Contains(client.ask(request), []byte("line 59 ")) })
	return func() { client.expect(request, "line 10 ") }
}

// cfgOfSize returns a config with comments and quotes, as real ones have.
func cfgOfSize(size int, hostname string) string {
	text := fmt.Sprintf("hostname %q\n", hostname)
	for i := 0; len(text) < size; i++ {
		text += fmt.Sprintf("// What setting %d is for, and its default.\nsm_setting_%[1]d \"%[1]d\"\n\n", i)
	}
	return text
}

func cfgReadJob(b *testing.B, binary string) func() {
	client, game := onSimulator(b, binary, plugin.ViaSocket)
	putFile(b, filepath.Join(game.GameDir, "cfg", "long.cfg"), cfgOfSize(16<<10, "Long"))
	request := toolRequest(b, "cfg_read", object{"path": "long.cfg"})
	return func() { client.expect(request, "sm_setting_200 ") }
}

func cfgWriteJob(b *testing.B, binary string) func() {
	client, _ := onSimulator(b, binary, plugin.ViaSocket)
	requests := [2][]byte{}
	for i, hostname := range []string{"Day", "Night"} {
		requests[i] = toolRequest(b, "cfg_write", object{"path": "short.cfg", "content": cfgOfSize(2<<10, hostname)})
	}
	return func() {
		client.expect(requests[0], `"ok":true`)
		requests[0], requests[1] = requests[1], requests[0]
	}
}

func pingJob(b *testing.B, binary string) func() {
	client, _ := onSimulator(b, binary, plugin.ViaSocket)
	request := toolRequest(b, "send_intent", object{"action": "ping"})
	return func() { client.expect(request, `"ok":true`) }
}

func rconExecJob(b *testing.B, binary string) func() {
	client, _ := onSimulator(b, binary, plugin.ViaRCON)
	request := toolRequest(b, "rcon_exec", object{"command": "status"})
	return func() { client.expect(request, "ctf_2fort") }
}

// evalJob runs on real SourceMod, with the bridge plugin that the binary itself installs.
func evalJob(b *testing.B, binary string) func() {
	game := plugintest.StartLive(b, plugintest.LiveOptions{})
	plugintest.RequireMock(b)
	_, rconPort, _ := net.SplitHostPort(game.RCONAddress)
	putFile(b, filepath.Join(game.GameDir, "cfg", "server.cfg"), `rcon_password "`+game.RCONPassword+`"`)
	config := filepath.Join(b.TempDir(), "config.json")
	finish(b, exec.Command(binary, "init", game.GameDir, config, "--rcon-port", rconPort, "--socket-port", strconv.Itoa(freePort(b)))).want(b, 0)
	game.Load("mcp_bridge")
	client := startLineClient(b, binary, config)
	b.Cleanup(client.stop)
	request := toolRequest(b, "eval", object{"code": `PrintToServer("sum %d", 40 + 2);`})
	return func() { client.expect(request, "sum 42") }
}

type benchGame struct {
	*plugintest.Simulator
	GameDir string
}

func onSimulator(b *testing.B, binary string, via plugin.Carrier) (*lineClient, benchGame) {
	game, dir, config := simulatedGame(b)
	port, tokens := freePort(b), plugin.Tokens{Plugin: "plugin-token-of-a-test", Server: "server-token-of-a-test"}
	config["socket"] = object{"port": port, "pluginToken": tokens.Plugin, "serverToken": tokens.Server}
	client := startLineClient(b, binary, writeConfig(b, config))
	b.Cleanup(client.stop)
	if via == plugin.ViaSocket {
		game.Dial(fmt.Sprint("127.0.0.1:", port), tokens)
	}
	eventually(b, "the plugin answers", func() bool {
		return bytes.Contains(client.ask(toolRequest(b, "bridge_status", object{})), fmt.Appendf(nil, `"carrier":%q`, via))
	})
	return client, benchGame{game, dir}
}

// compareStarts times each binary from exec to its first tools/list, with its store already made.
func compareStarts(b *testing.B, binaries [2]string) {
	var starts [2]func() time.Duration
	var idleMiB [2]float64
	for i, binary := range binaries {
		config := writeConfig(b, nil)
		launch := func() *lineClient {
			client := startLineClient(b, binary, config)
			client.expect([]byte(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`+"\n"), "inputSchema")
			return client
		}
		launch().stop()
		idle := launch()
		time.Sleep(2 * time.Second)
		idleMiB[i] = residentMiB(idle.cmd.Process.Pid)
		idle.stop()
		starts[i] = func() time.Duration {
			start := time.Now()
			defer launch().stop()
			return time.Since(start)
		}
	}
	takeTurns(b, starts)
	if idleMiB[0] > 0 {
		reportBoth(b, "MiB", idleMiB)
	}
}

// residentMiB returns 0 where there is no /proc.
func residentMiB(pid int) (mib float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, resident, _ := strings.Cut(string(status), "VmRSS:")
	_, _ = fmt.Sscan(resident, &mib)
	return mib / 1024
}

// A lineClient is an MCP client that parses nothing, so that its own work is not timed.
type lineClient struct {
	b        *testing.B
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

func startLineClient(b *testing.B, binary, config string) *lineClient {
	c := &lineClient{b: b, cmd: exec.Command(binary, config)}
	c.requests, _ = c.cmd.StdinPipe()
	replies, _ := c.cmd.StdoutPipe()
	c.replies = bufio.NewReaderSize(replies, 256<<10)
	if err := c.cmd.Start(); err != nil {
		b.Fatal(err)
	}
	c.expect([]byte(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":`+
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"0"}}}`+"\n"+
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"), "serverInfo")
	return c
}

func toolRequest(b *testing.B, tool string, arguments object) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", tool, encode(b, arguments))
}

func (c *lineClient) ask(request []byte) []byte {
	if _, err := c.requests.Write(request); err != nil {
		c.b.Fatal(err)
	}
	reply, err := c.replies.ReadSlice('\n')
	if err != nil {
		c.b.Fatal(err)
	}
	return reply
}

func (c *lineClient) expect(request []byte, text string) {
	if reply := c.ask(request); !bytes.Contains(reply, []byte(text)) {
		c.b.Fatalf("the reply lacks %s: %.500s", text, reply)
	}
}

func (c *lineClient) stop() { _, _ = c.requests.Close(), c.cmd.Wait() }
