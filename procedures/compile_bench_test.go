package procedures

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apiindex"
)

const benchStatement = `PrintToServer("%d", GetClientCount());`

// againstSpcomp takes turns between work and a bare compile of a small plugin,
// and reports the time of work alone and as a multiple of the compile's.
func againstSpcomp(b *testing.B, app *testApp, work, tidy func()) {
	b.Helper()
	source := app.putSource("bare.sp", onStart(benchStatement))
	var working, compiling time.Duration
	work() // so that connections are open and caches warm
	for b.Loop() {
		tidy()
		start := time.Now()
		if printed, err := exec.Command(app.paths.Spcomp, source, "-o"+filepath.Join(app.paths.Scripting, "bare.smx")).Output(); err != nil {
			b.Fatalf("%v: %s", err, printed)
		}
		compiled := time.Now()
		work()
		compiling += compiled.Sub(start)
		working += time.Since(compiled)
	}
	tidy()
	b.ReportMetric(float64(working)/float64(b.N), "ns/op")
	b.ReportMetric(float64(compiling)/float64(b.N), "spcomp-ns/op")
	b.ReportMetric(float64(working)/float64(compiling), "x-spcomp")
}

func BenchmarkRunScratch(b *testing.B) {
	app, _ := liveApp(b, plugin.ViaRCON)
	againstSpcomp(b, app,
		func() { app.runScript(onStart(benchStatement)) },
		func() { call[killedScripts](app, "kill_all_scratch", nil) })
}

func BenchmarkEval(b *testing.B) {
	app, _ := liveApp(b, plugin.ViaRCON)
	againstSpcomp(b, app, func() {
		if got := call[evaluation](app, "eval", args{"code": benchStatement}); !got.OK {
			b.Fatalf("%+v", got)
		}
	}, func() {})
}

func BenchmarkSearchAPI(b *testing.B) {
	for name, query := range map[string]string{"name": "GetClientName", "words": "get the health of a client"} {
		b.Run(name, func(b *testing.B) {
			app := compilerApp(b)
			againstSpcomp(b, app, func() {
				if found := call[apiMatches](app, "search_api", args{"query": query}); found.Count == 0 {
					b.Fatal("nothing found")
				}
			}, func() {})
		})
	}
}

// A process's first search also reads and parses every include.
func BenchmarkFirstSearchAPI(b *testing.B) {
	app := compilerApp(b)
	s := app.servers.all[0]
	againstSpcomp(b, app, func() {
		if found := call[apiMatches](app, "search_api", args{"query": "GetClientName"}); found.Count == 0 {
			b.Fatal("nothing found")
		}
	}, func() { s.api = apiindex.New(s.compiler.IncludeDirs) })
}
