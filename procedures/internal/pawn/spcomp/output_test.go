package spcomp

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	dir, _ = filepath.Abs("scripting")
	aFile  = filepath.Join(dir, "a.sp")
)

var outputs = map[string][]Diagnostic{
	"a.sp(7) : error 017: undefined symbol \"x\"\n     7 | x();\n---------^\n\n1 Error.\n": {
		{Severity: "error", File: aFile, Line: 7, Code: "017", Message: `undefined symbol "x"`},
	},
	"a.sp(3 -- 5) : warning 213: tag mismatch\r\n": {
		{Severity: "warning", File: aFile, Line: 5, Code: "213", Message: "tag mismatch"},
	},
	"Games (x86)/a.sp(1) : fatal error 183: cannot read\n": {
		{Severity: "error", File: filepath.Join(dir, "Games (x86)", "a.sp"), Line: 1, Code: "183", Message: "cannot read"},
	},
	"error 417: cannot read from file: \"b(3) : error 001: x\"\n": {
		{Severity: "error", Code: "417", Message: `cannot read from file: "b(3) : error 001: x"`},
	},
	"a.sp(1) : error 416: user error: b(3) : error 001: x\n     1 | #error b(3) : error 001: x\n": {
		{Severity: "error", File: aFile, Line: 1, Code: "416", Message: "user error: b(3) : error 001: x"},
	},
	"a.sp(7) : error 017: undefined symbol \"x\"\n./a.sp(7) : error 017: undefined symbol \"x\"\na.sp(8) : error 017: undefined symbol \"x\"\n": {
		{Severity: "error", File: aFile, Line: 7, Code: "017", Message: `undefined symbol "x"`},
		{Severity: "error", File: aFile, Line: 8, Code: "017", Message: `undefined symbol "x"`},
	},
	"Note: including file: core.inc\n": nil,
}

func TestParseOutput(t *testing.T) {
	for printed, want := range outputs {
		build := parseOutput(printed, dir).build()
		if diff := cmp.Diff(want, append(build.Errors, build.Warnings...)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", printed, diff)
		}
		if strings.Contains(build.Raw, "including file") {
			t.Errorf("raw lists includes: %q", build.Raw)
		}
	}
}

func TestFloodOfWarningsIsCutAndHidesNoError(t *testing.T) {
	var warnings strings.Builder
	for line := range 2000 {
		fmt.Fprintf(&warnings, "a.sp(%d) : warning 217: loose indentation\n", line+1)
	}
	build := parseOutput(warnings.String()+"a.sp(2) : error 001: x\n", dir).build()
	if len(build.Warnings) != maxDiagnostics || len(build.Errors) != 1 || len(build.Raw) != maxRawBytes || !build.Truncated {
		t.Errorf("%d warnings, %d errors, %d raw bytes, truncated %v", len(build.Warnings), len(build.Errors), len(build.Raw), build.Truncated)
	}
}

func FuzzParseOutput(f *testing.F) {
	for printed := range outputs {
		f.Add(printed)
	}
	f.Fuzz(func(t *testing.T, printed string) {
		for _, d := range parseOutput(printed, dir).diagnostics {
			if d.Code == "" || d.File != "" && !filepath.IsAbs(d.File) || !strings.Contains(printed, d.Message) {
				t.Errorf("malformed: %+v", d)
			}
		}
		echoed := "     1 | " + strings.ReplaceAll(printed, "\n", " ")
		if phantoms := parseOutput(echoed, dir).diagnostics; phantoms != nil {
			t.Errorf("an echoed source line gave %+v", phantoms)
		}
	})
}
