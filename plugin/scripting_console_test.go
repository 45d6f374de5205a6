package plugin_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func TestLiveBridgeCapturesConsoleOutput(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	loadProbe(t, h.Live)
	lines := func(count int, text string) string { return strings.Repeat(strings.Repeat(text, 100)+"\n", count) }
	for _, test := range []struct {
		command, output string
		truncated       bool
	}{
		{command: "probe_repeat 0"},
		{command: "probe_repeat 40 34", output: lines(40, `"`)},
		{command: "probe_repeat 20 37 115 255 1 92", output: lines(20, "%s\uFFFD\x01\\")},
		{command: "probe_repeat 326 195 169", output: lines(326, "é")},
		{command: "probe_repeat 400 226 130 172", output: lines(400, "€")[:65536-219%3], truncated: true},
		{command: "probe_repeat 700 1", output: lines(700, "\x01")[:65536], truncated: true},
		{command: "mcp_bridge_poll abcdefgh 0 0", output: "The bridge's own commands cannot be run through the bridge\n"},
	} {
		got := replyData[struct {
			Command, Output string
			Truncated       bool
		}](t, h.call("console", fmt.Sprintf(`{"command":%q}`, test.command)))
		if got.Command != test.command || got.Output != test.output || got.Truncated != test.truncated {
			t.Errorf("%s: got %d bytes, truncated=%t; want %d, %t", test.command, len(got.Output), got.Truncated, len(test.output), test.truncated)
		}
	}
	replyData[any](t, h.call("console", `{"command":"echo `+strings.Repeat("x", 505)+`"}`))
	wantReplyError(t, h.call("console", `{"command":"echo `+strings.Repeat("x", 506)+`"}`), "at most 510 bytes")
}

func TestLiveBridgeKeepsOverlappingRepliesApart(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	loadProbe(t, h.Live)
	for _, letter := range "abc" {
		h.write(intentFrame(string(letter), "console", fmt.Sprintf(`{"command":"probe_repeat 500 %d"}`, letter)))
	}
	for range 3 {
		letter, reply := h.result()
		if got := replyData[struct{ Output string }](t, reply).Output; got != strings.Repeat(strings.Repeat(letter, 100)+"\n", 500) {
			t.Errorf("the output of %s is %d bytes of something else", letter, len(got))
		}
	}
}

func TestLiveBridgeAnswersAPingAmidLongJobs(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	loadProbe(t, h.Live)
	long := intentFrame("long", "console", `{"command":"probe_repeat 600 1"}`)
	h.write(append(bytes.Repeat(long, 4), intentFrame("ping", "ping", "{}")...))
	if first, _ := h.result(); first != "ping" {
		t.Error("the ping waited for a long job")
	}
}

func TestLiveBridgeReadsBackPluginChanges(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	loadProbe(t, h.Live)
	change := func(op, name string, ok, running bool, printed string) {
		t.Helper()
		reply := h.call("plugins", fmt.Sprintf(`{"op":%q,"name":%q}`, op, name))
		got := decodeAs[struct {
			Op, Name, Output string
			Running          bool
		}](t, reply.Data)
		if reply.OK != ok || got.Running != running || got.Op != op || got.Name != name || !strings.Contains(got.Output, printed) {
			t.Errorf("%s %s: got ok=%t, %+v", op, name, reply.OK, got)
		}
	}
	change("reload", "probe", true, true, "probe started")
	change("unload", "probe.smx", true, false, "unloaded")
	change("unload", "probe", false, false, "is not loaded")
	change("reload", "probe", false, false, "is not loaded")
	change("load", "missing", false, false, "Unable to open file")
	change("load", "probe", true, true, "probe started")
	h.Install("probe", "native void Nope(); public void OnPluginStart() { Nope(); }")
	change("reload", "probe", false, false, `Native "Nope" was not found`)

	for _, name := range []string{"", "a;quit", `a\" b`, `a\nquit`} {
		wantReplyError(t, h.call("plugins", `{"op":"load","name":"`+name+`"}`), "name: must be")
	}
	wantReplyError(t, h.call("plugins", `{"op":"unload_all","name":"a"}`), "op: must be")
}
