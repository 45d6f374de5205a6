package plugin

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

const pluginList = `[SM] Listing 6 plugins:
  01 "Votes (TF2)" (1.0 (beta)) by A "B"
  02 <Paused> "sub\paused.smx"
  03 <Error> "Thrower"
  04 Disabled: "quiet.smx"
  05 <Bad Load> corrupt.smx
  06 <Failed> "needs.smx"
Errors:
needs.smx: Native "Nope" was not found
`

var pluginDetails = []string{
	"  Filename: votes.smx\n  Title: Votes (TF2) (starts votes (many))\n  Author: A \"B\"\n  Version: 1.0 (beta)\n  Status: running\n",
	"L 12/25/2026 - 15:30:31: Status: noise\r\n  Filename: sub\\paused.smx\r\n  Status: running\r\n",
	"  Filename: thrower.smx\n  Title: Thrower\n  Error: gone\n  Status: running\n",
	"  Filename: quiet.smx\n  Error: not for me\n",
	"  Filename: corrupt.smx\n  Load error: Unable to load plugin (bad header)\n",
	"  Filename: needs.smx\n  Error: Native \"Nope\" was not found\n",
	"[SM] Plugin index 7 not found.\n",
}

func TestParsePlugins(t *testing.T) {
	want := []PluginInfo{
		{File: "votes.smx", Name: "Votes (TF2)", Version: "1.0 (beta)", Author: `A "B"`, Status: "running"},
		{File: "sub/paused.smx", Status: "paused"},
		{File: "thrower.smx", Name: "Thrower", Status: "error", Reason: "gone"},
		{File: "quiet.smx", Status: "disabled", Reason: "not for me"},
		{File: "corrupt.smx", Status: "failed", Reason: "Unable to load plugin (bad header)"},
		{File: "needs.smx", Status: "failed", Reason: `Native "Nope" was not found`},
	}
	if diff := cmp.Diff(want, parsePlugins(pluginList, pluginDetails)); diff != "" {
		t.Error(diff)
	}
}

const extensionList = `[SM] Displaying 4 extensions:
[01] Tools (x64) (1.2): Helps (a lot)
[02] <FAILED> file "stuck.ext.so": no gamedata
[03] <FAILED> file "old.ext.so": wrong ELF class
[04] <OPTIONAL> file "maybe.ext.so": no such file
`

var extensionDetails = []string{
	" File: tools.ext.so\n Loaded: Yes (version 1.2)\n Name: Tools (x64) (Helps (a lot))\n",
	" File: stuck.ext.so\n Loaded: Yes\n Running: No (no gamedata)\n",
	" File: old.ext.so\n Loaded: No (wrong ELF class)\n",
	" File: maybe.ext.so\n Loaded: No (no such file)\n",
}

func TestParseExtensions(t *testing.T) {
	want := []ExtensionInfo{
		{File: "tools.ext.so", Name: "Tools (x64)", Version: "1.2", Status: "running"},
		{File: "stuck.ext.so", Status: "failed", Reason: "no gamedata"},
		{File: "old.ext.so", Status: "failed", Reason: "wrong ELF class"},
		{File: "maybe.ext.so", Status: "optional", Reason: "no such file"},
	}
	if diff := cmp.Diff(want, parseExtensions(extensionList, extensionDetails)); diff != "" {
		t.Error(diff)
	}
}

func FuzzListings(f *testing.F) {
	f.Add(pluginList, pluginDetails[0])
	f.Add(extensionList, extensionDetails[0])
	f.Add(pluginList, "[MCP] Plugin 1\n"+pluginDetails[0])
	f.Fuzz(func(t *testing.T, list, details string) {
		for _, p := range parsePlugins(list, append(describedByBridge(list, details, 3), details)) {
			if p.File == "" || p.Status == "" {
				t.Fatalf("got %+v", p)
			}
		}
		for _, e := range parseExtensions(list, []string{details}) {
			if e.File == "" || e.Status == "" {
				t.Fatalf("got %+v", e)
			}
		}
	})
}
