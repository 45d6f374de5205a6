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
// In every other frame it times nothing, which shows its own cost under the same load.
const stopwatch = `
static void TimeFrameTiming()
{
	static Profiler clock;
	static int costs[2][1500], frame;
	if (!clock) clock = new Profiler();
	int count = frame / 2, timed = frame++ % 2;
	clock.Start();
	if (timed) Frames_RunFrame();
	clock.Stop();
	if (!timed) Frames_RunFrame();
	if (count < sizeof(costs[])) costs[timed][count] = RoundToNearest(clock.Time * 1000000.0);
	if (count != sizeof(costs[]) || timed) return;
	SortIntegers(costs[0], count);
	SortIntegers(costs[1], count);
	int p50 = count / 2, p99 = count - count / 100;
	PrintToServer("frame timing: %d %d %d %d us", costs[1][p50], costs[1][p99], costs[0][p50], costs[0][p99]);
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
	time.Sleep(45 * time.Second)
	live.WaitForOutput("frame timing: ")

	var p50, p99, idleP50, idleP99 float64
	_, figures, _ := strings.Cut(live.Output(), "frame timing: ")
	if _, err := fmt.Sscan(figures, &p50, &p99, &idleP50, &idleP99); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(p50, "p50-µs/frame")
	b.ReportMetric(p99, "p99-µs/frame")
	b.ReportMetric(idleP50, "p50-µs/stopwatch")
	b.ReportMetric(idleP99, "p99-µs/stopwatch")
}
