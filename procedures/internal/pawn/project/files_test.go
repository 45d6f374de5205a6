package project

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

func TestEachLayoutHasItsFolders(t *testing.T) {
	files := workspace.New(workspace.Options{Layout: workspace.Layout{Checkouts: []string{t.TempDir()}}})
	for source, want := range map[string][2]string{
		"shop.sp":                                {"translations", "cfg"},
		"src/shop.sp":                            {"translations", "cfg"},
		"shop/shop.sp":                           {"shop/translations", "shop/cfg"},
		"scripting/extras/shop.sp":               {"translations", "cfg"},
		"addons/sourcemod/scripting/shop.sp":     {"addons/sourcemod/translations", "cfg"},
		"game/addons/sourcemod/scripting/ban.sp": {"game/addons/sourcemod/translations", "game/cfg"},
	} {
		p, err := files.At(t.Context(), files.Folders()[0].Root, source)
		if err != nil {
			t.Fatal(err)
		}
		translations, _ := folderOf(p, workspace.Translations)
		if cfg, _ := folderOf(p, workspace.Cfg); [2]string{translations, cfg} != want {
			t.Errorf("%s has its files in %s and %s, want %s", source, translations, cfg, want)
		}
	}
}
