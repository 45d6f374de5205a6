package testrun

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/smx"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
)

const (
	maxFrames       = 12
	maxMessageBytes = 2048
	// noTest owns an exception that was thrown outside every test, such as in OnMapStart.
	noTest = -1
)

// A frame is a call of a script's function in a stack trace.
type frame struct {
	place
	function string
}

var scriptFrame = regexp.MustCompile(`^\[\d+\] Line (\d+), (.*)::(.*)$`)

func framesOf(entry errorlog.Entry) (frames []frame) {
	for _, text := range entry.Stack {
		if match := scriptFrame.FindStringSubmatch(text); match != nil {
			line, _ := strconv.Atoi(match[1])
			frames = append(frames, frame{place{match[2], line}, match[3]})
		}
	}
	return frames
}

func (f frame) isRunner() bool {
	return strings.HasPrefix(f.function, errorlog.TestRunnerPrefix) || strings.HasSuffix(f.file, "mcp_prelude.inc")
}

func (f frame) isAssertion() bool {
	return strings.HasPrefix(f.function, "Assert") && strings.HasSuffix(f.file, "testing.inc")
}

// passesThroughTests finds an exception that SourceMod blames on a plugin which a test called.
func (f *fileRun) passesThroughTests(entry errorlog.Entry) bool {
	return slices.ContainsFunc(framesOf(entry), func(fr frame) bool { return fr.isRunner() || sameFile(fr.file, f.file.compiledAs) })
}

// exceptions returns the first exception of each test, and of noTest. An exception belongs to the
// test that is outermost on its stack. One from a callback belongs to the test that was waiting.
func (f *fileRun) exceptions() map[int]errorlog.Entry {
	first := map[int]errorlog.Entry{}
	for i, entry := range slices.Backward(f.logged) {
		if len(entry.Stack) == 0 {
			continue
		}
		owner := noTest
		if end := slices.IndexFunc(f.waitEnds, func(end waitEnd) bool { return i < end.logged }); end >= 0 {
			owner = f.waitEnds[end].test
		} else if latest := f.journal.latest(); latest.waited && !latest.ended {
			owner = len(f.journal.tests) - 1
		}
		for _, fr := range framesOf(entry) {
			if test := slices.IndexFunc(f.file.tests, func(fn smx.Function) bool { return fn.Name == fr.function }); test >= 0 {
				owner = test
			}
		}
		first[owner] = entry
	}
	return first
}

func (f *fileRun) hasThrown(test int) bool {
	_, thrown := f.exceptions()[test]
	return thrown
}

// results judges each test. Only one that the runner saw pass, and that has no exception, is OK.
func (f *fileRun) results() (tests []Test, notes []string) {
	exceptions := f.exceptions()
	for i, fn := range f.file.tests {
		var seen progress
		if i < len(f.journal.tests) {
			seen = f.journal.tests[i]
		}
		test := Test{Name: fn.Name, OK: seen.passed, File: f.file.shown(fn.File)}
		exception, thrown := exceptions[i]
		switch {
		case thrown:
			test = f.thrownBy(fn.Name, placeOf(fn), exception, seen.why)
		case !seen.passed:
			test = f.file.failure(fn.Name, cmp.Or(seen.at, placeOf(fn)), f.whyNot(seen))
		}
		test.Output, test.Ms = seen.output, seen.ms
		tests = append(tests, test)
	}
	if exception, thrown := exceptions[noTest]; thrown {
		tests = append(tests, f.thrownBy(f.file.source.Base(), place{file: f.file.compiledAs}, exception, ""))
	}
	if f.cutShort != nil && f.loaded && f.journal.ended() >= len(f.file.tests) {
		tests = append(tests, f.file.failure(f.file.source.Base(), place{}, "its tests ended, but it could not be unloaded: "+briefly(f.cutShort)))
	}
	if f.logFault != nil {
		tests = append(tests, f.file.failure(f.file.source.Base(), place{}, "SourceMod's error log could not be read, so an exception may have been missed: "+f.logFault.Error()))
	}
	if i := slices.IndexFunc(f.logged, func(e errorlog.Entry) bool { return len(e.Stack) == 0 }); i >= 0 && f.loaded {
		notes = append(notes, fmt.Sprintf("%s logged errors, which fail no test. The first is %q.", f.file.source.Base(), textfile.Cut(f.logged[i].Message, 300, "…")))
	}
	return tests, notes
}

func (f *fileRun) whyNot(seen progress) string {
	switch {
	case seen.ended || seen.why != "":
		return cmp.Or(seen.why, "it threw an exception, which SourceMod's error log lacks")
	case f.loaded:
		return "it was not seen to finish: " + briefly(f.cutShort)
	}
	return "it did not run: " + briefly(f.cutShort)
}

// briefly keeps the link's long advice out of each test. The report's error has it once.
func briefly(err error) string {
	switch {
	case errors.Is(err, errGameLost), errors.Is(err, plugin.ErrOutcomeUnknown):
		return errGameLost.Error()
	case errors.Is(err, plugin.ErrUnreachable):
		return "the game cannot be reached"
	}
	return err.Error()
}

// thrownBy describes a failure by its exception. assertion is what testing.inc printed, which says more than what it threw.
func (f *fileRun) thrownBy(name string, declared place, exception errorlog.Entry, assertion string) Test {
	message, at := textfile.Cut(exception.Message, maxMessageBytes, "…"), declared
	var stack []string
	found := false
	for i, fr := range framesOf(exception) {
		if fr.isAssertion() {
			if i == 0 {
				message = cmp.Or(assertion, message)
			}
			continue
		}
		if fr.isRunner() {
			if found {
				break // the rest is what called the runner
			}
			continue
		}
		if sameFile(fr.file, declared.file) {
			at, found = fr.place, true
		}
		stack = append(stack, fmt.Sprintf("%s:%d %s", f.file.shown(fr.file), fr.line, fr.function))
	}
	test := f.file.failure(name, at, message)
	if len(stack) > maxFrames {
		stack = append(stack[:maxFrames], fmt.Sprintf("… (%d more frames)", len(stack)-maxFrames))
	}
	if len(stack) > 1 || !found {
		test.Stack = stack
	}
	return test
}
