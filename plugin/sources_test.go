package plugin_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// doctor tells an outdated plugin by comparing mcp_bridge.sp alone.
func TestTheMainSourceChangesWithItsParts(t *testing.T) {
	sources, digest := plugin.Sources(), sha256.New()
	for _, part := range got(fs.Glob(sources, "*/*"))(t) {
		digest.Write(bytes.ReplaceAll(got(fs.ReadFile(sources, part))(t), []byte("\r\n"), []byte("\n")))
	}
	main := string(got(fs.ReadFile(sources, "mcp_bridge.sp"))(t))
	for _, line := range []string{"#define BRIDGE_VERSION ", fmt.Sprintf("// Digest of the others: %x", digest.Sum(nil)[:8])} {
		if !strings.Contains(main, line) {
			t.Errorf("scripting/mcp_bridge.sp must hold %q", line)
		}
	}
}
