package smx_test

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/smx"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
)

func TestLivePublicFunctions(t *testing.T) {
	t.Parallel()
	compiler := spcomp.Compiler{Bin: plugintest.Spcomp(t), WorkDir: t.TempDir()}
	const source = "public void Zebra() { Private(); }\nvoid Private() {}\n\npublic int Ant(int a, int b) { return a + b; }\n"
	want := []smx.Function{{Name: "Zebra", File: "a.sp", Line: 1, IsVoid: true}, {Name: "Ant", File: "a.sp", Line: 4, Parameters: 2}}
	for _, uncompressed := range []bool{false, true} {
		build, err := compiler.Compile(t.Context(), spcomp.Job{Source: "a.sp", Text: source, Uncompressed: uncompressed})
		if err != nil || !build.OK {
			t.Fatal(build, err)
		}
		functions, err := smx.PublicFunctions(build.Binary)
		if diff := cmp.Diff(want, functions[max(0, len(functions)-2):]); diff != "" || err != nil { // the stock includes have one too
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
	}
}

func FuzzPublicFunctions(f *testing.F) {
	const header = "FFPS\x02\x01\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x01\x24\x00\x00\x00\x00\x00\x00\x00"
	f.Add([]byte(header + "\x00\x00\x00\x00\x31\x00\x00\x00\xff\xff\xff\xffrtti.methods\x00\x00\x00\x00\x00\x10\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00"))
	f.Add([]byte("#include <sourcemod>"))
	f.Fuzz(func(t *testing.T, build []byte) {
		if _, err := smx.PublicFunctions(build); err == nil && !bytes.HasPrefix(build, []byte("FFPS")) {
			t.Error("it was taken for a plugin")
		}
		callbacks, _ := smx.Callbacks(build)
		for symbol, want := range callbacks {
			if got, ok := callbacks.Find(symbol); !ok || got != want {
				t.Errorf("%q finds %+v, want %+v", symbol, got, want)
			}
		}
	})
}
