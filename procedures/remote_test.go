package procedures_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remotetest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// at returns a server whose game folder is the host's, with no RCON.
func at(host remotetest.Host) (server procedures.ServerConfig) {
	server.Remote = procedures.Remote{URL: host.String(), Password: host.Password, KeyFile: host.KeyFile, HostKey: host.HostKey}
	return server
}

func TestRemoteKeysAreChecked(t *testing.T) {
	for keys, want := range map[string]string{
		`"remote": {"password": "hush"}`:                          "remote.url: must look like",
		`"remote": {"url": "sftp://me:hush@host/tf"}`:             "must not hold the password",
		`"remote": {"url": "ftp://me@host", "tunnel": true}`:      "remote.tunnel: works only with sftp",
		`"remote": {"url": "ftps://me@host", "keyFile": "id"}`:    "remote.keyFile: works only with sftp",
		`"remote": {"url": "sftp://me@host", "hostKey": "ab:cd"}`: "remote.hostKey: must be SHA256",
		`"commands": {"stop": "systemctl stop tf2"}`:              "must be a list",
		`"commands": {"halt": ["x"]}`:                             "halt",
	} {
		file := filepath.Join(t.TempDir(), "config.json")
		apptest.PutFile(t, file, "{"+keys+"}")
		if _, err := procedures.LoadConfig(file); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s gives %v, want %q and no password", keys, err, want)
		}
	}
}

func TestARemoteServersDefaultsComeFromItsURL(t *testing.T) {
	t.Setenv("SM_REMOTE_PASSWORD", "newer")
	file := filepath.Join(t.TempDir(), "config.json")
	apptest.PutFile(t, file, `{"remote": {"url": "sftp://me@game.example/srv/tf", "password": "older"}, "paths": {"cfgDir": "cfg2"}}`)
	c, err := procedures.LoadConfig(file)
	if got, want := fmt.Sprint([]any{c.Paths.GameRoot, c.Paths.CfgDir, c.RCON.Host, c.Socket.Port, c.Remote.Password}), "[/srv/tf /srv/tf/cfg2 game.example 0 newer]"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestAStalledHostDelaysNeitherTheStartNorAnotherServer(t *testing.T) {
	t.Parallel()
	host, proxy := remotetest.Pterodactyl(t, t.TempDir()).Behind(t, 0)
	proxy.Stall()
	config := apptest.Config(t)
	config.Servers = map[string]procedures.ServerConfig{"rented": at(host)}
	app := apptest.Start(t, config)
	says(app, "write_file", apptest.Args{"server": "default", "path": "a.sp", "content": "text"})
	apptest.Eventually(t, "the host is dialled", func() bool { return proxy.Connections() > 0 })
	if strings.Contains(app.Logs.String(), "has not answered") {
		t.Errorf("the start or the call outlasted the wait for the host:\n%s", app.Logs)
	}
}

func TestAHostThatIsDownIsNotTakenForEmpty(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	apptest.PutFile(t, dir+"/cfg/server.cfg", "sv_gravity 100\n")
	apptest.PutFile(t, dir+"/addons/sourcemod/scripting/include/a.inc", "native void Known();\n")
	host, proxy := remotetest.Pterodactyl(t, dir).Behind(t, 0)
	app := apptest.Start(t, procedures.Config{File: filepath.Join(t.TempDir(), "config.json"), ServerConfig: at(host)})
	calls := map[string]apptest.Args{
		"cfg.read": {"path": "server.cfg"}, "cfg.get_cvar": {"path": "server.cfg", "cvar": "sv_gravity"}, "cfg.list": {}, "list_dir": {"path": "include"},
		"search_api": {"query": "Known"}, "search_files": {"pattern": "gravity"}, "read_file": {"path": "cfg/server.cfg"},
	}
	for tool, input := range calls {
		says(app, tool, input)
	}
	proxy.CutAt(1, true)
	for tool, input := range calls {
		app.Refuses(tool, input, router.ServiceUnavailable, "cannot reach the files at sftp://")
	}
	if checks := says(app, "doctor", apptest.Args{}, `"name":"file login","status":"fail"`); strings.Contains(checks, "does not exist") {
		t.Errorf("doctor blames the folders: %s", checks)
	}
}

func TestLocalRootsStayLocalWhenTheGamesFolderIsTheHostsRoot(t *testing.T) {
	t.Parallel()
	checkout := remotetest.Folder(t)
	apptest.PutFile(t, checkout+"/a.sp", "on this machine")
	app := apptest.Start(t, procedures.Config{
		File: filepath.Join(t.TempDir(), "config.json"), ServerConfig: at(remotetest.Pterodactyl(t, t.TempDir())), Workspaces: []string{checkout},
	})
	says(app, "read_file", apptest.Args{"path": checkout + "/a.sp"}, "on this machine")
}

func TestLiveARemoteServerNamesTheCompilerThatItNeeds(t *testing.T) {
	t.Parallel()
	spcomp, dir := plugintest.Spcomp(t), t.TempDir()
	scripting := dir + "/addons/sourcemod/scripting"
	if err := os.CopyFS(scripting+"/include", os.DirFS(filepath.Dir(spcomp)+"/include")); err != nil {
		t.Fatal(err)
	}
	version := scripting + "/include/version.inc"
	apptest.PutFile(t, version, "#if 0\n#define SOURCEMOD_V_MINOR 9\n#endif\n"+apptest.FileText(t, version))
	apptest.PutFile(t, scripting+"/a.sp", apptest.OnStart(""))
	apptest.PutFile(t, scripting+"/spcomp64", "the server's own")
	apptest.PutFile(t, dir+"/outside.inc", "#error read from outside the roots\n")
	apptest.PutFile(t, scripting+"/b.sp", "#include \"../../../outside.inc\"\n")

	config := procedures.Config{File: filepath.Join(t.TempDir(), "config.json"), ServerConfig: at(remotetest.Pterodactyl(t, dir))}
	app := apptest.Start(t, config)
	app.Refuses("compile", apptest.Args{"source": "a.sp"}, router.PreconditionFailed, "download the package of SourceMod 1.9")
	app.Config.Compiler.SpcompBin = spcomp
	app = app.Restart()
	says(app, "compile", apptest.Args{"source": "a.sp"}, `{"ok":true`, "newer than the server", "package of SourceMod 1.9")
	if build := says(app, "compile", apptest.Args{"source": "b.sp"}, `{"ok":false`); strings.Contains(build, "read from outside") {
		t.Errorf("a file outside the roots was copied: %s", build)
	}
}

func TestInitStopsAtAnUnknownHostKey(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("SM_REMOTE_PASSWORD", remotetest.Password)
	panel, file := &remotetest.Panel{Dir: t.TempDir()}, filepath.Join(t.TempDir(), "config.json")
	host := panel.Start(t)
	_, err := procedures.Init(t.Context(), procedures.InitOptions{GameDir: host.String(), ConfigFile: file})
	if err == nil || !strings.Contains(err.Error(), "--host-key "+host.HostKey) || apptest.Exists(file) || panel.Passwords.Load() > 0 {
		t.Errorf("got %v, after %d passwords", err, panel.Passwords.Load())
	}
}

func TestAConnectionCutAtEachStepOfAChangeSet(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the hosts serve paths with forward slashes")
	}
	for _, kind := range []string{"OpenSSH with no shell", "Pterodactyl", "FTP"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			dir, state := remotetest.Folder(t), t.TempDir()
			host, proxy := remotetest.Kinds[kind](t, dir).Behind(t, 0)
			opts := host.Options()
			opts.StateDir = state + "/remote"
			fsys := remotetest.Open(t, opts)
			open := func() *workspace.Workspace {
				return workspace.New(workspace.Options{Layout: workspace.Layout{FS: fsys, Cfg: host.Dir}, StateDir: state + "/changes"})
			}
			const before, after = "old|gone|", "new||made"
			for step, wasCut := 1, true; wasCut; step++ {
				apptest.PutFile(t, dir+"/a.cfg", "old")
				apptest.PutFile(t, dir+"/b.cfg", "gone")
				_ = os.Remove(dir + "/c.cfg")
				files := open()
				file := func(name string) workspace.Path {
					p, err := files.At(t.Context(), workspace.Cfg, name)
					if err != nil {
						t.Fatal(err)
					}
					return p
				}
				edits := []workspace.Edit{workspace.Put(file("a.cfg"), []byte("new")), workspace.Delete(t.Context(), file("b.cfg")), workspace.Put(file("c.cfg"), []byte("made"))}
				proxy.CutAt(step, true)
				_, changeErr := files.Change(t.Context(), edits...)
				wasCut = proxy.Mend()
				fsys.Close()

				if step%2 == 0 { // the next process finds it
					files = open()
					files.TakeOver()
				}
				err := files.Settle(t.Context())
				var texts []string
				for _, name := range []string{"a.cfg", "b.cfg", "c.cfg"} {
					text, _ := file(name).Read(t.Context())
					texts = append(texts, string(text))
				}
				if got := strings.Join(texts, "|"); err != nil || got != after && (got != before || changeErr == nil) {
					t.Fatalf("step %d: the change gave %v and settling %v, and the files hold %s", step, changeErr, err, got)
				}
			}
		})
	}
}
