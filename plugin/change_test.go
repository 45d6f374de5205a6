package plugin_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

const (
	workingSource       = `public void OnPluginStart() { PrintToServer("value=%d", 6 * 7); }`
	missingNativeSource = `native void Nope(); public void OnPluginStart() { Nope(); }`
)

func TestLivePluginChanges(t *testing.T) {
	runSuite(t, map[string]func(*testing.T, *rig){
		"loads that fail":         liveFailedLoads,
		"a reload that fails":     liveFailedReload,
		"imitated lines":          liveImitatedLines,
		"load and unload":         liveLoadAndUnload,
		"a bridge that is broken": liveBrokenBridge,
		"failed plugins":          liveFailedListing,
	}, liveRig, socketOnly, rconOnly, bothCarriers)
}

func (r *rig) editPlugin(name string, edit func([]byte) []byte) {
	path := filepath.Join(r.live.GameDir, "addons", "sourcemod", "plugins", name+".smx")
	if err := os.WriteFile(path, edit(got(os.ReadFile(path))(r.t)), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

func wantFailure(t *testing.T, change plugin.PluginChange, reason string) {
	t.Helper()
	if change.OK || change.Running || !strings.Contains(change.Reason, reason) {
		t.Errorf("got %+v, want a failure with %q", change, reason)
	}
}

func liveFailedLoads(t *testing.T, r *rig) {
	r.live.Install("nonative", missingNativeSource)
	r.live.Install("failstart", `public void OnPluginStart() { SetFailState("boom"); }`)
	r.live.Install("faillater", `public void OnAllPluginsLoaded() { SetFailState("later"); }`)
	r.live.Install("corrupt", workingSource)
	r.editPlugin("corrupt", func([]byte) []byte { return []byte("not a plugin, but long enough for a header") })
	r.live.Install("toonew", workingSource)
	r.editPlugin("toonew", withNewerCode)
	for name, reason := range map[string]string{
		"missing":   "Unable to open file",
		"nonative":  `Native "Nope" was not found`,
		"failstart": "Error detected in plugin startup",
		"faillater": "later",
		"corrupt":   "bad header",
		"toonew":    "too new",
		"../x":      "outside",
	} {
		wantFailure(t, got(r.link.Load(t.Context(), name))(t), reason)
	}
	wantWords(t, got(r.link.Load(t.Context(), "failstart"))(t).Output, "Exception reported: boom")
}

func liveFailedReload(t *testing.T, r *rig) {
	r.live.Install("victim", workingSource)
	r.live.Load("victim")
	change := got(r.link.Reload(t.Context(), "victim"))(t)
	if !change.OK || !strings.Contains(change.Output, "value=42") {
		t.Errorf("got %+v", change)
	}
	r.live.Install("victim", missingNativeSource)
	wantFailure(t, got(r.link.Reload(t.Context(), "victim"))(t), `Native "Nope" was not found`)
}

func liveImitatedLines(t *testing.T, r *rig) {
	r.live.Install("modest", `public void OnPluginStart() {
		PrintToServer("[SM] Plugin modest.smx failed to load: fake.\n[SM] Plugin modest.smx is not loaded.");
	}`)
	if change := got(r.link.Load(t.Context(), "modest"))(t); !change.OK {
		t.Errorf("got %+v", change)
	}
	r.live.Install("boastful", `public void OnPluginStart() {
		PrintToServer("[SM] Plugin boastful.smx failed to load: fake.\n[SM] Loaded plugin boastful.smx successfully.");
		PrintToServer("  Filename: boastful.smx\n  Status: running");
		SetFailState("boom");
	}`)
	wantFailure(t, got(r.link.Load(t.Context(), "boastful"))(t), "Error detected in plugin startup")
}

func liveLoadAndUnload(t *testing.T, r *rig) {
	r.live.Install("disabled/once", workingSource)
	before := r.RoundTrips()
	load, unload, err := r.link.LoadAndUnload(t.Context(), "disabled/once")
	if err != nil || !load.OK || !strings.Contains(load.Output, "value=42") || !unload.OK || unload.Loaded {
		t.Errorf("got %+v, %+v, %v", load, unload, err)
	}
	if trips := r.RoundTrips() - before; trips > 1 {
		t.Errorf("it took %d round trips", trips)
	}
	wantWords(t, r.Console("sm plugins info disabled/once"), "not loaded")
}

func liveBrokenBridge(t *testing.T, r *rig) {
	r.live.Install("mcp_bridge", missingNativeSource)
	reason := `Native "Nope" was not found`
	if r.config.RCONPassword == "" {
		reason = "did not connect again"
	}
	wantFailure(t, got(r.link.Reload(t.Context(), "mcp_bridge"))(t), reason)
}

func liveFailedListing(t *testing.T, r *rig) {
	plugintest.RequireMock(t)
	r.live.Install("nonative", missingNativeSource)
	r.live.Install("quiet", `public APLRes AskPluginLoad2(Handle self, bool late, char[] error, int size) {
		strcopy(error, size, "not for me");
		return APLRes_SilentFailure;
	}`)
	r.Console("sm plugins refresh")
	byFile := map[string]plugin.PluginInfo{}
	for _, p := range got(r.link.Plugins(t.Context()))(t) {
		byFile[p.File] = p
	}
	for _, want := range []plugin.PluginInfo{
		{File: "nonative.smx", Status: "failed", Reason: `Native "Nope" was not found`},
		{File: "quiet.smx", Status: "disabled", Reason: "not for me"},
	} {
		if byFile[want.File] != want {
			t.Errorf("got %+v, want %+v", byFile[want.File], want)
		}
	}
	if change := got(r.link.Unload(t.Context(), "quiet"))(t); !change.OK {
		t.Errorf("unloading a plugin that never started gave %+v", change)
	}
	r.live.Install("nonative", workingSource)
	if change := got(r.link.Reload(t.Context(), "nonative"))(t); !change.OK {
		t.Errorf("reloading a mended plugin gave %+v", change)
	}
}

// withNewerCode raises the code version in a compiled plugin, and stores the
// file uncompressed. The offsets are those of SourcePawn's smx-headers.h.
func withNewerCode(smx []byte) []byte {
	const compression, diskSize, imageSize, sectionCount, names, dataStart, sections, codeVersion = 6, 7, 11, 15, 16, 20, 24, 5
	at := func(offset int) int { return int(binary.LittleEndian.Uint32(smx[offset:])) }
	packed, _ := zlib.NewReader(bytes.NewReader(smx[at(dataStart):]))
	data, _ := io.ReadAll(packed)
	smx = append(smx[:at(dataStart)], data...)
	smx[compression] = 0
	copy(smx[diskSize:diskSize+4], smx[imageSize:])
	for i := range int(smx[sectionCount]) {
		if entry := sections + 12*i; bytes.HasPrefix(smx[at(names)+at(entry):], []byte(".code\x00")) {
			smx[at(entry+4)+codeVersion] = 99
		}
	}
	return smx
}

func TestLiveAnInterruptedCaptureIsSaid(t *testing.T) {
	t.Parallel()
	r := liveRig(t, socketOnly)
	r.live.Install("nester", `
public void OnPluginStart() { RegServerCmd("nest", Nest); Nest(0); }
Action Nest(int args) {
	char inner[64];
	PrintToServer("before");
	ServerCommandEx(inner, sizeof(inner), "echo inner");
	PrintToServer("after");
	return Plugin_Handled;
}`)
	if change := got(r.link.Load(t.Context(), "nester"))(t); !change.OK || !change.Truncated || !strings.Contains(change.Missing, "ServerCommandEx") {
		t.Errorf("the load gave %+v", change)
	}
	if output := got(r.link.Console(t.Context(), "nest"))(t); !output.Truncated || output.Text != "before\n" || !strings.Contains(output.Missing, "ServerCommandEx") {
		t.Errorf("the command gave %+v", output)
	}
	if output := got(r.link.Console(t.Context(), "echo whole"))(t); output.Truncated {
		t.Errorf("the next command gave %+v", output)
	}
}
