package procedures_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/apiindex"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/scripts"
)

const benchStatement = `PrintToServer("%d", GetClientCount());`

// againstSpcomp takes turns between work and a bare compile of a small plugin,
// and reports the time of work alone and as a multiple of the compile's.
func againstSpcomp(b *testing.B, app *apptest.App, work, tidy func()) {
	b.Helper()
	againstCompileOf(b, app, app.PutSource("bare.sp", apptest.OnStart(benchStatement)), work, tidy)
}

func againstCompileOf(b *testing.B, app *apptest.App, source string, work, tidy func()) {
	b.Helper()
	var working, compiling time.Duration
	work() // so that connections are open and caches warm
	for b.Loop() {
		tidy()
		bare := exec.Command(app.Paths.Spcomp, source, "-o"+filepath.Join(app.Paths.Scripting, "bare.smx"))
		bare.Dir = filepath.Dir(source) // from any other folder, each include is first looked for in vain
		start := time.Now()
		if printed, err := bare.Output(); err != nil {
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
	app, _ := apptest.Live(b, plugin.ViaRCON)
	againstSpcomp(b, app,
		func() { app.RunScript(apptest.OnStart(benchStatement)) },
		func() { apptest.Call[scripts.KilledScripts](app, "kill_all_scratch", nil) })
}

func BenchmarkEval(b *testing.B) {
	app, _ := apptest.Live(b, plugin.ViaRCON)
	againstSpcomp(b, app, func() {
		if got := apptest.Call[scripts.Evaluation](app, "eval", args{"code": benchStatement}); !got.OK {
			b.Fatalf("%+v", got)
		}
	}, func() {})
}

// The project is 200 sources of 20 functions each, and 100 phrase files. Nothing in it changes.
func BenchmarkApplyProject(b *testing.B) {
	app, _ := apptest.Live(b, plugin.ViaRCON)
	checkout := b.TempDir()
	var includes strings.Builder
	for i := range 200 {
		var part strings.Builder
		for n := range 20 {
			fmt.Fprintf(&part, "public void Part%d_%d(int client)\n{\n\tif (IsClientInGame(client))\n\t\tPrintToChat(client, \"%%N\", client);\n}\n", i, n)
		}
		apptest.PutFile(b, filepath.Join(checkout, "scripting", "shop", fmt.Sprintf("part%d.sp", i)), part.String())
		fmt.Fprintf(&includes, "#include \"shop/part%d.sp\"\n", i)
	}
	for i := range 100 {
		apptest.PutFile(b, filepath.Join(checkout, "translations", fmt.Sprintf("shop%d.phrases.txt", i)), "\"Phrases\"\n{\n}\n")
	}
	source := filepath.Join(checkout, "scripting", "shop.sp")
	apptest.PutFile(b, source, includes.String()+apptest.Versioned("1", `LoadTranslations("shop0.phrases");`))
	app.Config.Workspaces = []string{checkout}
	app = app.Restart()
	againstCompileOf(b, app, source, func() {
		if got := apptest.Call[plugins.Applied](app, "apply_plugin", args{"source": source}); !got.OK {
			b.Fatalf("%+v", got)
		}
	}, func() {})
}

func BenchmarkSearchAPI(b *testing.B) {
	for name, query := range map[string]string{"name": "GetClientName", "words": "get the health of a client"} {
		b.Run(name, func(b *testing.B) {
			app := apptest.WithCompiler(b)
			againstSpcomp(b, app, func() {
				if found := apptest.Call[plugins.APIMatches](app, "search_api", args{"query": query}); found.Count == 0 {
					b.Fatal("nothing found")
				}
			}, func() {})
		})
	}
}

// A process's first search also reads and parses every include.
func BenchmarkFirstSearchAPI(b *testing.B) {
	app := apptest.WithCompiler(b)
	s := app.DefaultServer()
	againstSpcomp(b, app, func() {
		if found := apptest.Call[plugins.APIMatches](app, "search_api", args{"query": "GetClientName"}); found.Count == 0 {
			b.Fatal("nothing found")
		}
	}, func() { *s.API = *apiindex.New(s.IncludeFolders, s.Files) })
}

// BenchmarkRunTests takes turns between 100 small tests and one eval.
func BenchmarkRunTests(b *testing.B) {
	for _, via := range []plugin.Carrier{plugin.ViaRCON, plugin.ViaSocket} {
		b.Run(string(via), func(b *testing.B) {
			app, _ := apptest.Live(b, via)
			var source strings.Builder
			source.WriteString("#include <testing>\n")
			for i := range 100 {
				fmt.Fprintf(&source, "public void Test_Sum%d() { AssertEq(\"sum\", %[1]d + 1, %d); }\n", i, i+1)
			}
			path := app.PutSource("sums_test.sp", source.String())
			var inTests, inEval time.Duration
			for b.Loop() {
				start := time.Now()
				evaluation := apptest.Call[scripts.Evaluation](app, "eval", args{"code": benchStatement})
				evaluated := time.Now()
				if report := apptest.Call[plugins.TestReport](app, "run_tests", args{"path": path}); !evaluation.OK || report.Passed != 100 {
					b.Fatalf("%+v, %+v", evaluation, report)
				}
				inEval += evaluated.Sub(start)
				inTests += time.Since(evaluated)
			}
			b.ReportMetric(float64(inTests)/float64(b.N), "ns/op")
			b.ReportMetric(float64(inTests)/float64(inEval), "x-eval")
		})
	}
}
