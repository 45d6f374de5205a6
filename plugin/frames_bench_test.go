package plugin_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// stopwatch times the bridge's frame timing in real frames, where the caches are as cold as in use.
const stopwatch = `
static void TimeFrameTiming()
{
	static Profiler clock;
	static int costs[1000], count;
	if (!clock) clock = new Profiler();
	clock.Start();
	Frames_RunFrame();
	clock.Stop();
	if (count == sizeof(costs)) return;
	costs[count++] = RoundToNearest(clock.Time * 1000000.0);
	if (count < sizeof(costs)) return;
	SortIntegers(costs, count);
	PrintToServer("frame timing: %d %d us", costs[count / 2], costs[count - count / 100]);
}`

func BenchmarkLiveFrameTiming(b *testing.B) {
	sources := fstest.MapFS{}
	err := fs.WalkDir(plugin.Sources(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(plugin.Sources(), name)
		if name == "mcp_bridge.sp" {
			text = []byte(strings.Replace(string(text), "Frames_RunFrame();", "TimeFrameTiming();", 1) + stopwatch)
		}
		sources[name] = &fstest.MapFile{Data: text}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	live := plugintest.StartLive(b, plugintest.LiveOptions{})
	live.InstallBridge(sources, nil)
	live.Console("mcp_bridge_hitch_ms 100")
	time.Sleep(15 * time.Second)
	live.WaitForOutput("frame timing: ")

	var p50, p99 float64
	_, figures, _ := strings.Cut(live.Output(), "frame timing: ")
	if _, err := fmt.Sscan(figures, &p50, &p99); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(p50, "p50-µs/frame")
	b.ReportMetric(p99, "p99-µs/frame")
}
