package plugin_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func TestLiveBridgeCompilesWithoutWarnings(t *testing.T) {
	t.Parallel()
	spcomp, dir := plugintest.Spcomp(t), t.TempDir()
	if err := os.CopyFS(dir, plugin.Sources()); err != nil {
		t.Fatal(err)
	}
	compile := exec.CommandContext(t.Context(), spcomp, "mcp_bridge.sp")
	compile.Dir = dir
	if printed, err := compile.CombinedOutput(); err != nil || bytes.Contains(printed, []byte("warning")) {
		t.Errorf("%v\n%s", err, printed)
	}
}

func TestLiveBridgeTrustsOnlyTheServerToken(t *testing.T) {
	t.Parallel()
	h := listenForBridge(t)
	h.Console("mock_event teamplay_round_start")
	welcome := func(protocol int, token string) []byte {
		return frame.Notice(frame.Welcome, frame.Greeting{Protocol: protocol, Token: token})
	}
	for name, greeting := range map[string][]byte{
		"none":             nil,
		"an empty token":   welcome(frame.Protocol, ""),
		"the plugin token": welcome(frame.Protocol, h.tokens.Plugin),
		"a longer token":   welcome(frame.Protocol, h.tokens.Server+strings.Repeat("x", 300)),
		"another protocol": welcome(frame.Protocol+1, h.tokens.Server),
		"a refusal":        frame.Notice(frame.Refused, frame.Greeting{Error: "%s"}),
	} {
		t.Log("greeting:", name)
		if hello := h.accept(); hello.Token != h.tokens.Plugin || hello.Protocol != frame.Protocol || len(hello.Boot) != 16 {
			t.Fatalf("hello = %+v", hello)
		}
		h.write(append(greeting, intentFrame("1", "console", `{"command":"echo intruder"}`)...))
		h.awaitHangUp()
		h.Console("mcp_bridge_reconnect")
	}

	h.accept()
	h.welcome()
	if event := h.nextEvent(); event.Action != "round_start" {
		t.Errorf("the first event is %+v", event)
	}
	if output := h.Output(); strings.Contains(output, "intruder") || strings.Contains(output, h.tokens.Server) {
		t.Errorf("an intent ran, or a token was printed:\n%s", output)
	}
}

func TestLiveBridgeRedialsByItself(t *testing.T) {
	t.Parallel()
	h := listenForBridge(t)
	h.accept()
	h.awaitHangUp()

	h.accept()
	h.welcome()
	replyData[any](t, h.call("ping", "null"))
	h.must(h.conn.Close())

	h.accept()
	h.welcome()
	replyData[any](t, h.call("ping", "null"))
	wantWords(t, h.Console("mcp_bridge_status"), "Socket: connected, "+h.listener.Addr().String())
}

func TestLiveBridgeReadsTokensAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	path := filepath.Join(h.GameDir, "addons", "sourcemod", "data", "mcp_bridge.tokens")
	h.must(os.WriteFile(path, []byte("\uFEFFplugin  one \r\n\r\nserver\ttwo"), 0o600))
	h.tokens = plugin.Tokens{Plugin: "one", Server: "two"}
	h.Console("mcp_bridge_reconnect")
	if hello := h.accept(); hello.Token != "one" {
		t.Errorf("hello = %+v", hello)
	}
	h.welcome()
	replyData[any](t, h.call("ping", "null"))

	h.must(os.Remove(path))
	h.tokens = plugin.Tokens{}
	h.Console("mcp_bridge_reconnect")
	h.accept()
	h.welcome()
	replyData[any](t, h.call("ping", "null"))

	// Not loopback by its name, yet it would lead to this test's own listener.
	h.Console("mcp_bridge_host 0.0.0.0")
	until(t, "the bridge refuses", func() bool {
		return strings.Contains(h.Console("mcp_bridge_status"), "Only a loopback address")
	})
}

func TestLiveBridgeReadsFramesSplitAndJoined(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	const count = 500
	var stream []byte
	for i := range count {
		stream = append(stream, intentFrame(fmt.Sprint(i), "ping", "{}")...)
	}
	h.write(frame.Append(nil, []byte(`{"type":"from a later version"}`)))

	// Each answer shows that the plugin has read the start of the next frame on its own.
	sent := 0
	for i := range count {
		end := len(stream)
		if i < 8 {
			end = (i+1)*len(intentFrame("0", "ping", "{}")) + i + 1
		}
		h.write(stream[sent:end])
		sent = end
		if id, reply := h.result(); id != fmt.Sprint(i) || !reply.OK {
			t.Fatalf("answer %d is %s: %+v", i, id, reply)
		}
	}

	padding := strings.Repeat("x", 8192-len(intentText("1", "ping", `{"a":""}`)))
	replyData[any](t, h.call("ping", `{"a":"`+padding+`"}`))
}

func TestLiveBridgeDropsABrokenStream(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	for _, broken := range []string{
		"\xff\xff\xff\xff", "\x00\x00\x20\x01", "\x00\x00\x00\x00", "\x00\x00\x00\x03{\x00}", "\x00\x00\x00\x03abc",
		string(intentFrame(strings.Repeat("9", 65), "ping", "{}")),
	} {
		t.Logf("stream: %q", broken)
		h.write([]byte(broken))
		h.awaitHangUp()
		h.Console("mcp_bridge_reconnect")
		h.accept()
		h.welcome()
		replyData[any](t, h.call("ping", "{}"))
	}
}

func TestLiveBridgeSurvivesMapChangesAndReloads(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	replyData[any](t, h.call("console", `{"command":"changelevel cp_badlands"}`))
	if event := h.nextEvent(); event.Action != "map_start" || string(event.Payload) != `{"map":"cp_badlands"}` {
		t.Errorf("got %s %s", event.Action, event.Payload)
	}

	for _, reload := range []func(){
		func() { replyData[any](t, h.call("plugins", `{"op":"reload","name":"mcp_bridge"}`)) },
		func() { h.Console("sm plugins reload mcp_bridge") },
		func() {
			h.write(bytes.Repeat(intentFrame("1", "console", `{"command":"cvarlist"}`), 20))
			h.Console("sm plugins unload mcp_bridge")
			h.Load("mcp_bridge")
		},
	} {
		before := h.boot
		reload()
		if h.accept(); h.boot == before {
			t.Errorf("the boot is still %s", before)
		}
		h.welcome()
		replyData[any](t, h.call("ping", "{}"))
	}
	if output := h.Output(); strings.Contains(output, "Exception") {
		t.Error(output)
	}
}

func TestLiveBridgeOutlivesTheSocketExtension(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	replyData[any](t, h.call("ping", "{}"))
	number := regexp.MustCompile(`\[(\d+)\] Socket`).FindStringSubmatch(h.Console("sm exts list"))[1]
	wantWords(t, h.Console("sm exts unload "+number), "is now unloaded")
	h.awaitHangUp()
	until(t, "the bridge notices", func() bool {
		return strings.Contains(h.Console("mcp_bridge_status"), "no socket extension")
	})
	if output := h.Output(); strings.Contains(output, "Exception") {
		t.Error(output)
	}
}

func TestLiveBridgeIgnoresAnotherExtensionOfTheSameName(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	live := plugintest.StartLive(t, plugintest.LiveOptions{Socket: true})
	extensions := filepath.Join(live.GameDir, "addons", "sourcemod", "extensions")
	path := filepath.Join(extensions, "x64", "socket.ext.so")
	if _, err := os.Stat(path); err != nil { // a 32-bit server
		path = filepath.Join(extensions, "socket.ext.so")
	}
	other := bytes.ReplaceAll(got(os.ReadFile(path))(t), []byte("SocketCreate\x00"), []byte("SomeoneElses\x00"))
	// The file may be a link to one that other servers share.
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, other, 0o700); err != nil {
		t.Fatal(err)
	}
	live.InstallBridge(plugin.Sources(), bridgeSettings(listenOnLoopback(t), plugin.Tokens{}))
	wantWords(t, live.Console("sm exts list"), "] Socket (")
	wantWords(t, live.Console("mcp_bridge_status"), "no socket extension")
}
