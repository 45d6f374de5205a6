package procedures_test

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remotetest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const roundTrip = 50 * time.Millisecond

var slowKinds = []string{"OpenSSH", "Pterodactyl", "FTP"}

// inRoundTrips also reports how long each call waited on the proxies, which does not depend on this machine's speed.
func inRoundTrips(b *testing.B, proxies []*remotetest.Proxy, call func(i int)) {
	soFar := func() (trips float64) {
		for _, proxy := range proxies {
			trips += proxy.RoundTrips()
		}
		return trips
	}
	i, before := 0, soFar()
	for b.Loop() {
		i++
		call(i)
	}
	b.ReportMetric((soFar()-before)/float64(i), "trips/op")
}

func BenchmarkRemote(b *testing.B) {
	for _, kind := range slowKinds {
		b.Run(kind, func(b *testing.B) {
			r := rent(b, remotetest.Kinds[kind], false, roundTrip)
			longAgo := time.Now().AddDate(0, -1, 0)
			includes, _ := os.ReadDir(r.game.GameDir + "/addons/sourcemod/scripting/include")
			for _, include := range includes {
				_ = os.Chtimes(r.game.GameDir+"/addons/sourcemod/scripting/include/"+include.Name(), longAgo, longAgo)
			}
			for i := range 100 {
				apptest.PutFile(b, fmt.Sprintf("%s/cfg/%s/%d.cfg", r.game.GameDir, []string{".", "sourcemod"}[i%2], i), "sm_show_activity 1\n")
			}
			for _, call := range []struct {
				tool  string
				input apptest.Args
				wants string
			}{
				{"eval", apptest.Args{"code": `PrintToServer("hi");`}, `{"ok":true`},
				{"apply_plugin", apptest.Args{"source": "hats.sp"}, `{"ok":true`},
				{"cvar.inspect", apptest.Args{"name": "sm_show_activity"}, "99.cfg"},
			} {
				b.Run(call.tool, func(b *testing.B) {
					app := *r.App
					app.T = b
					once := func(i int) {
						apptest.PutFile(b, r.game.GameDir+"/addons/sourcemod/scripting/hats.sp", apptest.Versioned(fmt.Sprint(i), ""))
						says(&app, call.tool, call.input, call.wants)
					}
					once(0)
					apptest.Eventually(b, "the tidying at start-up has ended", func() bool {
						before := r.proxies[0].RoundTrips()
						time.Sleep(4 * roundTrip)
						return r.proxies[0].RoundTrips() == before
					})
					inRoundTrips(b, r.proxies, once)
				})
			}
		})
	}
}

func BenchmarkInstall300Files(b *testing.B) {
	const files, text = 300, "a small file\n"
	nameOf := func(i int) string { return fmt.Sprintf("%d/%d.txt", i%10, i) }
	for _, kind := range slowKinds {
		b.Run(kind, func(b *testing.B) {
			host, proxy := remotetest.Kinds[kind](b, remotetest.Folder(b)).Behind(b, roundTrip)
			w := workspace.New(workspace.Options{Layout: workspace.Layout{FS: remotetest.Open(b, host.Options()), Cfg: host.Dir}, StateDir: b.TempDir()})
			inRoundTrips(b, []*remotetest.Proxy{proxy}, func(run int) {
				var edits []workspace.Edit
				for i := range files {
					file, err := w.At(b.Context(), workspace.Cfg, path.Join(fmt.Sprint(run), nameOf(i)))
					if err != nil {
						b.Fatal(err)
					}
					edits = append(edits, workspace.Put(file, []byte(text)))
				}
				if _, err := w.Change(b.Context(), edits...); err != nil {
					b.Fatal(err)
				}
			})
		})
	}
	b.Run("sftp put -r", func(b *testing.B) {
		host, proxy := remotetest.OpenSSH(b, remotetest.Folder(b)).Behind(b, roundTrip)
		from := b.TempDir()
		for i := range files {
			apptest.PutFile(b, from+"/"+nameOf(i), text)
		}
		inRoundTrips(b, []*remotetest.Proxy{proxy}, func(run int) {
			put := exec.Command("sftp", "-b", "-", "-F", "none", "-i", host.KeyFile, "-P", host.Port, "-o", "IdentityAgent=none",
				"-o", "StrictHostKeyChecking=accept-new", "-o", "UserKnownHostsFile="+b.TempDir()+"/known", host.User+"@"+host.Host)
			put.Stdin = strings.NewReader(fmt.Sprintf("put -r %s %s/%d\n", from, host.Dir, run))
			if printed, err := put.CombinedOutput(); err != nil {
				b.Fatalf("%v: %s", err, printed)
			}
		})
	})
}
