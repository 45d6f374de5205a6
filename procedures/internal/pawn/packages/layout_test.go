package packages

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/packages/archive"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

func TestLayouts(t *testing.T) {
	for files, want := range map[string]string{
		"addons/sourcemod/plugins/a.smx cfg/a.cfg README.md":                  "SM/plugins/a.smx cfg/a.cfg",
		"shop-1.0/tf/addons/sourcemod/plugins/a.smx shop-1.0/tf/sound/a.wav":  "SM/plugins/a.smx sound/a.wav",
		"plugins/a.smx translations/de/a.phrases.txt cfg/a.cfg include/a.inc": "SM/plugins/a.smx SM/scripting/include/a.inc SM/translations/de/a.phrases.txt cfg/a.cfg",
		"w/sourcemod/plugins/a.smx w/cfg/a.cfg w/notes/x.smx":                 "SM/plugins/a.smx cfg/a.cfg",
		"sourcemod/addons/sourcemod/plugins/a.smx":                            "SM/plugins/a.smx",
		"Addons/SourceMod/Plugins/Hats.smx":                                   "SM/plugins/Hats.smx",
		"w/a.smx w/a.sp w/a.phrases.txt w/LICENSE":                            "SM/plugins/a.smx SM/scripting/a.sp SM/translations/a.phrases.txt",
		"w/cfg/plugins/a.cfg w/maps/a.bsp":                                    "cfg/plugins/a.cfg maps/a.bsp",
		"scripts/build.sh game/addons/sourcemod/plugins/a.smx":                "SM/plugins/a.smx",
		"scripts/build.sh scripts/items.txt plugins/a.smx bin/server.so":      "SM/plugins/a.smx scripts/items.txt",
		"scripting/a.sp vendor/x/addons/sourcemod/plugins/b.smx":              "SM/scripting/a.sp",
		"scripting/SPComp64 scripting/version.dll scripting/a.sp":             "SM/scripting/a.sp",

		"linux/addons/a.so windows/addons/a.dll":       "several layouts, in linux/ and windows/",
		"README.md docs/index.html":                    "nothing for a game server",
		"plugins/a.smx addons/sourcemod/plugins/A.smx": "would become",
	} {
		var listed []archive.File
		for name := range strings.FieldsSeq(files) {
			listed = append(listed, archive.File{Name: name})
		}
		r := release{files: map[string]*workspace.Content{}}
		err := r.layOut(listed)
		got := strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(r.files)), " "), sourceModDir, "SM/")
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && (got != want || len(r.files)+len(r.skipped) != len(listed)) {
			t.Errorf("%s:\n got %s, %v\nwant %s", files, got, err, want)
		}
	}
}

func TestANameLosesItsVersion(t *testing.T) {
	for file, want := range map[string][2]string{
		"shop.zip":                              {"shop", ""},
		"shop-1.2.3.tar.gz":                     {"shop", "1.2.3"},
		"shop_v2 (1).ZIP":                       {"shop", "v2"},
		"shop1.2.smx":                           {"shop", "1.2"},
		"shop-main.zip":                         {"shop", "main"},
		"tf2-hats-2.0-beta.tgz":                 {"tf2-hats", "2.0-beta"},
		"l4d2_tools.smx":                        {"l4d2_tools", ""},
		"tf2_10x.smx":                           {"tf2_10x", ""},
		"sourcemod-1.12.0-git7246-linux.tar.gz": {"sourcemod", "1.12.0-git7246-linux"},
		"v1.2.zip":                              {"", "v1.2"},
	} {
		if name, version := splitName(file); [2]string{name, version} != want {
			t.Errorf("%s gives %q and %q, want %q", file, name, version, want)
		}
	}
}
