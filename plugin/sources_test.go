package plugin_test

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

var update = flag.Bool("update", false, "write the digest into scripting/mcp_bridge.sp")

var digestLine = regexp.MustCompile(`#define BRIDGE_DIGEST "\w*"`)

// doctor tells an outdated plugin by the digest in its ping.
func TestTheMainSourceChangesWithItsParts(t *testing.T) {
	sources, digest := plugin.Sources(), sha256.New()
	for _, part := range got(fs.Glob(sources, "*/*"))(t) {
		digest.Write(bytes.ReplaceAll(got(fs.ReadFile(sources, part))(t), []byte("\r\n"), []byte("\n")))
	}
	want := fmt.Sprintf(`#define BRIDGE_DIGEST "%x"`, digest.Sum(nil)[:8])
	main := string(got(fs.ReadFile(sources, "mcp_bridge.sp"))(t))
	if *update {
		main = digestLine.ReplaceAllString(main, want)
		if err := os.WriteFile("scripting/mcp_bridge.sp", []byte(main), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if digestLine.FindString(main) != want {
		t.Errorf("scripting/mcp_bridge.sp must hold %q: run `task generate`", want)
	}
	wantWords(t, main, "#define BRIDGE_VERSION ")
}

// The 64-bit JIT of SourceMod 1.13.0.7407 fills in one jump for such a case, and the other value crashes the game.
// That takes a switch of consecutive values, which ours over characters are not.
func TestNoSwitchHasACaseWithSeveralValues(t *testing.T) {
	sources, several := plugin.Sources(), regexp.MustCompile(`(?m)^\s*case [^:,'\n]+,.*`)
	for _, part := range got(fs.Glob(sources, "*/*"))(t) {
		if line := several.Find(got(fs.ReadFile(sources, part))(t)); line != nil {
			t.Errorf("%s has %s", part, bytes.TrimSpace(line))
		}
	}
}
