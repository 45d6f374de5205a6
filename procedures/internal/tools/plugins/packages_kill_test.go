package plugins_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const victimVariable = "PLUGINS_TEST_INSTALL_VICTIM"

type victimOrders struct {
	Config     procedures.Config
	ConfigFile string
	Archive    string
	Step       int
}

// installUntilKilled prints the step of the install at which it kills its own process.
func installUntilKilled(t *testing.T, orders victimOrders) {
	orders.Config.File = orders.ConfigFile
	app := apptest.Start(t, orders.Config)
	app.AwaitCarrier(plugin.ViaRCON)
	ctx := router.WithProgress(router.WithCaller(t.Context(), app.Caller), func(p router.Progress) {
		if orders.Step--; orders.Step == 0 {
			_, _ = os.Stdout.WriteString("killed while " + p.Message)
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			select {}
		}
	})
	input, _ := json.Marshal(args{"path": orders.Archive, "watchMs": 100})
	if _, err := app.Router().Call(ctx, "install_package", input); err != nil {
		t.Fatal(err)
	}
}

// The steps are those that an install reports. The workspace's tests kill it at each write within them.
func TestLiveAnUpgradeIsWholeOrAbsentAfterAKillAtAnyStep(t *testing.T) {
	if text := os.Getenv(victimVariable); text != "" {
		var orders victimOrders
		if err := json.Unmarshal([]byte(text), &orders); err != nil {
			t.Fatal(err)
		}
		installUntilKilled(t, orders)
		return
	}
	app, _ := apptest.Live(t, plugin.ViaRCON)
	releases := map[string]texts{"1": shopRelease(app, "1", ""), "2": shopRelease(app, "2", "")}
	archive := app.Plant("custom/shop-2.zip", apptest.FileText(t, pack(app, "shop-2.zip", releases["2"])))
	install(app, "shop-1.zip", releases["1"])

	var steps []string
	for killed := true; killed; {
		if err := app.Close(); err != nil {
			t.Fatal(err)
		}
		orders, _ := json.Marshal(victimOrders{app.Config, app.Config.File, archive, len(steps) + 1})
		victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), victimVariable+"="+string(orders), "TMPDIR="+t.TempDir())
		output, err := victim.CombinedOutput()
		if killed = err != nil; killed && !strings.HasPrefix(string(output), "killed while ") {
			t.Fatalf("after %q: %v\n%s", steps, err, output)
		}
		steps = append(steps, string(output))

		version, other := "1", "2"
		if !killed {
			version, other = other, version
		}
		app = apptest.Start(t, app.Config)
		expectPackages(app, "shop "+version)
		expectFiles(app, texts{sm + "plugins/only" + other + ".smx": ""})
		for name, text := range releases[version] {
			expectFiles(app, texts{sm + strings.TrimPrefix(name, "shop/"): text})
		}
		apptest.Eventually(t, "version "+version+" runs alone, and nothing is left behind, "+string(output), func() bool {
			for _, file := range []string{"a_shop.smx", "z_bank.smx", "only" + version + ".smx"} {
				if got := app.Listed(file); got.Status != "running" || got.Version != version {
					return false
				}
			}
			return !app.Runs("only"+other+".smx") && len(app.FindFiles(func(path string) bool {
				return filepath.Base(path) == "unpacked" || strings.HasPrefix(filepath.Base(path), ".sourcemod-mcp-")
			})) == 0
		})
	}
	for _, step := range []string{"unpacking", "comparing", "writing", "starting a_shop.smx", "starting z_bank.smx", "watching"} {
		if !strings.Contains(strings.Join(steps, "\n"), "killed while "+step) {
			t.Errorf("no kill came while %s: %q", step, steps)
		}
	}
}
