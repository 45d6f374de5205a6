package testrun

import (
	"fmt"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
)

// maxNamed bounds the failed tests that a report's verdict names.
const maxNamed = 10

// A Report is the outcome of a run.
type Report struct {
	OK      bool          `json:"ok" jsonschema_description:"There were tests, and each ran to its end and passed."`
	Error   string        `json:"error,omitempty"`
	Passed  int           `json:"passed"`
	Failed  int           `json:"failed"`
	Note    string        `json:"note,omitempty"`
	Tests   []Test        `json:"tests"`
	Compile *spcomp.Build `json:"compile,omitempty" jsonschema_description:"The first test file that does not compile."`
}

// A Test is the outcome of one test. A failure that belongs to no test is named after its file.
type Test struct {
	Name    string   `json:"name"`
	OK      bool     `json:"ok"`
	Message string   `json:"message,omitempty" jsonschema_description:"Why it failed."`
	File    string   `json:"file,omitempty"`
	Line    int      `json:"line,omitempty" jsonschema_description:"Where it failed, in the test's own code."`
	Stack   []string `json:"stack,omitempty" jsonschema_description:"Set if it failed in code that the test called. Innermost call first."`
	Output  string   `json:"output,omitempty" jsonschema_description:"What it printed with PrintToServer."`
	Ms      int      `json:"ms,omitempty"`
}

func (r *Report) add(file *testFile, ran []Test) {
	for _, test := range append(ran, file.faults...) {
		r.Tests = append(r.Tests, test)
		if test.OK {
			r.Passed++
		} else {
			r.Failed++
		}
	}
	if !file.build.OK && r.Compile == nil {
		r.Compile = &file.build
	}
	r.addNotes(file.notes...)
}

func (r *Report) addNotes(sentences ...string) {
	r.Note = strings.TrimSpace(r.Note + " " + strings.Join(sentences, " "))
}

// conclude gives the verdict. stopped is why the run ended early, if it did.
func (r *Report) conclude(suite Suite, stopped error) {
	where := suite.selection.Path.Abs
	switch {
	case stopped != nil:
		r.Error = "the run did not finish: " + stopped.Error()
	case r.Failed > 0:
		r.Error = fmt.Sprintf("%d of %d tests failed: %s", r.Failed, len(r.Tests), r.failedNames())
	case len(suite.files) == 0:
		r.Error = fmt.Sprintf("no tests were found: no file under %s is named *%s", where, fileSuffix)
	case r.Passed == 0 && suite.selection.Filter != nil:
		r.Error = fmt.Sprintf("no tests were found: the filter matches no public void %sName() in %s", testPrefix, where)
	case r.Passed == 0:
		r.Error = fmt.Sprintf("no tests were found: there is no public void %sName() in %s", testPrefix, where)
	default:
		r.OK = true
	}
}

func (r *Report) failedNames() string {
	var names []string
	for _, test := range r.Tests {
		if !test.OK {
			names = append(names, test.Name)
		}
	}
	if len(names) > maxNamed {
		names = append(names[:maxNamed], "…")
	}
	return strings.Join(names, ", ")
}
