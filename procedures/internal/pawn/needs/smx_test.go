package needs

import (
	"bytes"
	"testing"
)

func FuzzOf(f *testing.F) {
	const header = "FFPS\x02\x01\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x01\x24\x00\x00\x00\x00\x00\x00\x00"
	f.Add([]byte(header + "\x00\x00\x00\x00\x2d\x00\x00\x00\xff\xff\xff\xff.natives\x00\x01\x00\x00\x00"))
	f.Add([]byte("#include <sourcemod>"))
	f.Fuzz(func(t *testing.T, build []byte) {
		if _, err := Of(build); err == nil && !bytes.HasPrefix(build, []byte("FFPS")) {
			t.Error("it was taken for a plugin")
		}
	})
}

func TestANameFromABuildNeverBecomesCode(t *testing.T) {
	code := probe([]Need{{Kind: library, Name: `a"); ServerCommand("quit`}, {Kind: extension, Name: "b", File: "b\\"}, {Kind: native, Name: "Shop.Buy"}})
	const want = "if (GetFeatureStatus(FeatureType_Native, \"Shop.Buy\") == FeatureStatus_Unknown) PrintToServer(\"lacks 2\");\nPrintToServer(\"lacks no more\");"
	if code != want {
		t.Errorf("the script is:\n%s", code)
	}
}
