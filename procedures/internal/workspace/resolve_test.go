package workspace

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
)

const sm = "/srv/tf/addons/sm/"

// remoteGame has the named files, none of them on this machine, and SourceMod in a folder of another name.
func remoteGame(t *testing.T, checkouts []string, files ...string) *Workspace {
	fsys := gamefstest.NewMemory(sm + "scripting")
	for _, file := range files {
		if err := gamefs.WriteFile(t.Context(), fsys, gamefs.Name{Root: "/srv", Rel: strings.TrimPrefix(file, "/srv/")}, nil, gamefs.WriteOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	return New(Options{Layout: Layout{
		FS: fsys, Game: "/srv/tf", SourceMod: sm, Scripting: sm + "scripting", Plugins: sm + "plugins", Cfg: "/srv/tf/cfg", Checkouts: checkouts,
	}})
}

func TestATypedPathFindsWhatWasMeant(t *testing.T) {
	checkouts := []string{filepath.Join(t.TempDir(), "shop"), filepath.Join(t.TempDir(), "cfg")}
	w := remoteGame(t, checkouts, sm+"configs/core.cfg", sm+"logs/errors_1.log", "/srv/tf/logs/L01.log", "/srv/tf/cfg/sourcemod/sourcemod.cfg",
		sm+"scripting/data/own.sp", sm+"scripting/gamedata/both.txt", sm+"gamedata/both.txt", "/srv/tf/cfg/cfg/stray.cfg")
	for _, test := range []struct {
		base       Root
		name, want string
	}{
		{Scripting, "shop.sp", sm + "scripting/shop.sp"},
		{Scripting, "scripting/shop.sp", sm + "scripting/shop.sp"},
		{Scripting, "cfg/mapcycle.txt", "/srv/tf/cfg/mapcycle.txt"},
		{Scripting, `tf\cfg\new.cfg`, "/srv/tf/cfg/new.cfg"},
		{Scripting, "mapcycle.txt", "/srv/tf/mapcycle.txt"},
		{Scripting, "addons/sm/configs/core.cfg", sm + "configs/core.cfg"},
		{Scripting, "translations/shop.phrases.txt", sm + "translations/shop.phrases.txt"},
		{Scripting, "./translations/shop.phrases.txt", sm + "scripting/translations/shop.phrases.txt"},
		{Scripting, "logs/L01.log", "/srv/tf/logs/L01.log"},
		{Scripting, "logs/errors_1.log", sm + "logs/errors_1.log"},
		{Scripting, "data/own.sp", sm + "scripting/data/own.sp"},
		{Scripting, "data/new.txt", sm + "scripting/data/new.txt"},
		{Scripting, "shop/scripting/shop.sp", filepath.Join(checkouts[0], "scripting", "shop.sp")},
		{Scripting, "cfg-2/a.sp", filepath.Join(checkouts[1], "a.sp")},
		{Scripting, checkouts[0], checkouts[0]},
		{Cfg, "configs/core.cfg", sm + "configs/core.cfg"},
		{Cfg, "custom/new.cfg", "/srv/tf/cfg/custom/new.cfg"},
		{Cfg, "custom/mine/cfg/new.cfg", "/srv/tf/custom/mine/cfg/new.cfg"},
		{Cfg, "sourcemod/new.cfg", "/srv/tf/cfg/sourcemod/new.cfg"},
		{Cfg, "cfg/stray.cfg", "/srv/tf/cfg/cfg/stray.cfg"},
		{Cfg, "maps/cp_well.cfg", "/srv/tf/cfg/maps/cp_well.cfg"},
		{Cfg, "plugins/new.cfg", "/srv/tf/cfg/plugins/new.cfg"},
		{Scripting, "custom/new.sp", sm + "scripting/custom/new.sp"},
		{Scripting, "game/new.inc", sm + "scripting/game/new.inc"},
		{Scripting, "tf/weapons.sp", sm + "scripting/tf/weapons.sp"},

		{Cfg, "cfg/server.cfg", "could mean /srv/tf/cfg/server.cfg or /srv/tf/cfg/cfg/server.cfg"},
		{Cfg, "configs/new.cfg", "could mean " + sm + "configs/new.cfg or /srv/tf/cfg/configs/new.cfg"},
		{Scripting, "tf/addons/sourcemod/scripting/new.sp", "outside the allowed roots"},
		{Scripting, "gamedata/both.txt", "could mean"},
		{Scripting, "addons/sourcemod/configs/core.cfg", "outside the allowed roots"},
		{Scripting, "addons/sm/bin/sourcemod.so", "outside the allowed roots"},
		{Scripting, "tf/steam.inf", "outside the allowed roots"},
		{Scripting, "shop/.git/config", "is hidden"},
	} {
		p, err := w.Resolve(t.Context(), test.base, test.name)
		if err == nil && p.Abs != test.want || err != nil && (!strings.Contains(test.want, " ") || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%s from %s is %q, %v; want %s", test.name, test.base, p.Abs, err, test.want)
		}
	}
}

func TestACheckoutWithTheNameOfAFolderInScripting(t *testing.T) {
	checkout := filepath.Join(t.TempDir(), "shop")
	w := remoteGame(t, []string{checkout}, sm+"scripting/shop/cmds.sp", sm+"scripting/shop/menus/buy.sp")
	if p, err := w.At(t.Context(), "shop", "scripting/shop.sp"); err != nil || p.Write(t.Context(), nil) != nil {
		t.Fatal("cannot write to the checkout", err)
	}
	for name, want := range map[string]string{
		"shop/scripting/shop.sp": filepath.Join(checkout, "scripting", "shop.sp"),
		"shop/scripting/new.sp":  filepath.Join(checkout, "scripting", "new.sp"),
		"shop/cmds.sp":           sm + "scripting/shop/cmds.sp",
		"shop/menus/new.sp":      sm + "scripting/shop/menus/new.sp",
		"shop/new.sp":            "",
		"shop/tests/new.sp":      "",
	} {
		if p, err := w.Resolve(t.Context(), Scripting, name); p.Abs != want || want == "" && !strings.Contains(err.Error(), "could mean") {
			t.Errorf("%s is %q, %v; want %q", name, p.Abs, err, want)
		}
	}
}

func TestTheGamesOwnFolderOffersFewFiles(t *testing.T) {
	w := remoteGame(t, nil, "/srv/tf/motd.txt", "/srv/tf/console.log", "/srv/tf/steam.inf", "/srv/tf/bin/server.so", "/srv/tf/maps/a.bsp", "/srv/tf/logs/a.log")
	top, err := w.At(t.Context(), Game, ".")
	if err != nil {
		t.Fatal(err)
	}
	listing, err := top.List(t.Context())
	var names []string
	for _, entry := range listing.Entries {
		names = append(names, entry.Name)
	}
	if want := []string{"console.log", "logs", "maps", "motd.txt"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("it lists %q, %v; want %q", names, err, want)
	}
	for name, writable := range map[string]bool{
		"motd.txt": true, "mapcycle.txt": true, "extensions/a.so": true, "addons/sm/data/a.txt": true,
		"console.log": false, "debug.log": false, "maps/a.bsp": false, "logs/a.log": false,
	} {
		p, err := w.Resolve(t.Context(), Scripting, name)
		if err != nil {
			t.Fatal(err)
		}
		if err := p.Write(t.Context(), []byte("new")); writable != (err == nil) || !writable && !strings.Contains(err.Error(), "read-only") {
			t.Errorf("writing %s gives %v", name, err)
		}
	}
}
