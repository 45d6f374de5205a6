package procedures_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remotetest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
)

func TestAPackageIsInstalledOnARemoteServer(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB, string) remotetest.Host{"sftp": remotetest.Pterodactyl, "ftp": remotetest.FTP} {
		t.Run(name, func(t *testing.T) {
			game, downloads := remotetest.Folder(t), t.TempDir()
			apptest.PutFile(t, filepath.Join(game, "cfg/server.cfg"), "")
			config := apptest.Config(t)
			config.Workspaces, config.Servers = []string{downloads}, map[string]procedures.ServerConfig{"rented": at(start(t, game))}
			app, large := apptest.Start(t, config), strings.Repeat("0123456", 700_000)
			apptest.PutFile(t, filepath.Join(downloads, "arena/maps/arena.bsp"), large)
			apptest.PutFile(t, filepath.Join(downloads, "arena/configs/arena.txt"), "")

			apptest.Call[plugins.PackageChange](app, "install_package", args{"server": "rented", "path": filepath.Join(downloads, "arena")})
			removal := apptest.Call[plugins.PackageChange](app, "remove_package", args{"server": "rented", "name": "arena"})
			if removal.Counts["deleted"] != 2 || apptest.Exists(filepath.Join(game, "maps/arena.bsp")) {
				t.Errorf("%+v", removal)
			}
			apptest.Call[any](app, "history.undo", args{"server": "rented", "id": removal.HistoryID})
			if apptest.FileText(t, filepath.Join(game, "maps/arena.bsp")) != large || !apptest.Exists(filepath.Join(game, "addons/sourcemod/configs/arena.txt")) {
				t.Error("the undo did not bring the files back")
			}
		})
	}
}
