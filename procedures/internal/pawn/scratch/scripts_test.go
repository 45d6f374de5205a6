package scratch

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestHalfWrittenEntryIsUnwanted(t *testing.T) {
	s := New(Options{StateDir: t.TempDir()})
	whole, half := Info{ID: "a", File: "disabled/mcp_scratch_a.smx"}, "disabled/mcp_scratch_b.smx"
	for file, content := range map[string]string{half: `{"id":`, "basecommands.smx": ""} {
		if err := os.WriteFile(filepath.Join(s.StateDir, url.PathEscape(file)), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.keep(whole); err != nil {
		t.Fatal(err)
	}
	wanted, unwanted, err := s.readLedger()
	if err != nil || !slices.Equal(wanted, []Info{whole}) || !slices.Equal(unwanted, []string{half}) {
		t.Errorf("wanted %v, unwanted %v, %v", wanted, unwanted, err)
	}
}

func TestTooManyScriptsAreRefusedByName(t *testing.T) {
	s := New(Options{StateDir: t.TempDir()})
	for i := range maxScripts - 1 {
		if err := s.keep(Info{File: fmt.Sprintf("mcp_scratch_%d.smx", i)}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := s.reserve(); err != nil { // the last is still starting
		t.Fatal(err)
	}
	if _, err := s.Run(t.Context(), "one more", "x"); err == nil || !strings.Contains(err.Error(), "the limit is 64") {
		t.Error(err)
	}
}

func FuzzEvalKeepsLineNumbers(f *testing.F) {
	f.Add("#include <a>\r\n#define A \\\n 1\n\n// x\nA();")
	f.Fuzz(func(t *testing.T, code string) {
		job, err := evalJob(code, nil)
		before, after, _ := strings.Cut(job.Text, evalOpener)
		if want := strings.TrimPrefix(code, "\uFEFF") + "\n}\n"; err != nil || !strings.Contains(code, evalOpener) && before+after != want {
			t.Errorf("%q became %q, %v", code, job.Text, err)
		}
	})
}
