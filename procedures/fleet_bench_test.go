package procedures_test

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// BenchmarkFleet times one call beside many other servers and open streams.
// The memory includes the simulators', which run in this process.
func BenchmarkFleet(b *testing.B) {
	for _, size := range []struct{ servers, streams int }{{1, 0}, {25, 12}, {50, 25}, {100, 50}} {
		b.Run(fmt.Sprintf("servers=%d/streams=%d", size.servers, size.streams), func(b *testing.B) {
			before := memoryInUse()
			app := startFleet(b, size.servers)
			openStreams(app, size.streams)
			held := memoryInUse() - before

			for b.Loop() {
				if _, err := app.Try("get_live_state", `{"server": "default"}`); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(held/1e6, "MB-held")
		})
	}
}

func startFleet(b *testing.B, servers int) *apptest.App {
	config := apptest.Config(b)
	apptest.Simulate(b, &config.ServerConfig, plugin.ViaRCON).Join(1, 2, "player")
	config.Servers = map[string]procedures.ServerConfig{}
	for i := 1; i < servers; i++ {
		server := apptest.ServerConfig(b)
		server.Socket.Port = 0
		apptest.Simulate(b, &server, plugin.ViaRCON).Join(1, 2, "player")
		config.Servers[fmt.Sprint("s", i)] = server
	}
	app := apptest.Start(b, config)
	for _, name := range config.ServerNames() {
		apptest.Call[args](app, "get_recent_events", args{"server": name})
	}
	return app
}

func openStreams(app *apptest.App, count int) {
	ctx, cancel := context.WithCancel(router.WithCaller(context.Background(), app.Caller))
	var readers sync.WaitGroup
	app.T.Cleanup(func() { cancel(); readers.Wait() })
	for _, name := range app.Config.ServerNames()[:count] {
		updates, err := app.Router().Subscribe(ctx, "events.stream", json.RawMessage(`{"server": "`+name+`"}`))
		if err != nil {
			app.T.Fatal(err)
		}
		readers.Go(func() {
			for _, err := range updates {
				if err != nil && ctx.Err() == nil {
					app.T.Error(err)
				}
			}
		})
	}
}

func memoryInUse() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc + stats.StackInuse)
}
