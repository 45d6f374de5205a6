package testrun

import (
	"strconv"
	"strings"
)

// A journal is what the runner in the game has told of one file's tests, which it runs in order.
type journal struct {
	// command is the runner's server command. With a colon, it starts each line that the runner
	// prints. The engine's log of the command, which can land in a reply, has none.
	command string
	// records counts those that were read, of the recorded ones that the runner last said it has.
	records, recorded int
	tests             []progress
}

// progress is how far one test has come.
type progress struct {
	waited, ended, passed bool
	ms                    int
	output                string
	// why and at are the first failure that the runner saw itself: an assertion's, or a wait's.
	why string
	at  place
}

// read takes in a reply to the runner's command, and reports whether it came from the runner.
// Only whole records count, in their order; those that a reply lacks are asked for again.
func (j *journal) read(reply string) (answered bool) {
	for line := range strings.Lines(reply) {
		_, rest, ours := strings.Cut(line, j.command+": ")
		rest, whole := strings.CutSuffix(rest, "\n")
		if !ours || !whole {
			continue
		}
		switch head, record, _ := strings.Cut(strings.TrimSuffix(rest, "\r"), " "); head {
		case strconv.Itoa(j.records):
			j.records++
			j.take(record)
			answered = true
		case "has":
			j.recorded, _ = strconv.Atoi(record)
			answered = true
		}
	}
	return answered
}

func (j *journal) take(record string) {
	kind, text, _ := strings.Cut(strings.ReplaceAll(record, "\x1e", "\n"), " ")
	if kind == "start" {
		j.tests = append(j.tests, progress{})
	}
	if len(j.tests) == 0 {
		return
	}
	switch test := &j.tests[len(j.tests)-1]; {
	case kind == "wait":
		test.waited = true
	case kind == "out":
		test.output += text
	case kind == "why" && test.why == "":
		test.why = assertionMessage(text)
	case kind == "at":
		line, file, _ := strings.Cut(text, " ")
		test.at.file = file
		test.at.line, _ = strconv.Atoi(line)
	case kind == "pass", kind == "fail":
		test.ended, test.passed = true, kind == "pass"
		test.ms, _ = strconv.Atoi(text)
	}
}

// assertionMessage shortens testing.inc's "CONTEXT FAIL: TEXT", whose context may be empty.
func assertionMessage(text string) string {
	if context, message, ok := strings.Cut(text, " FAIL: "); ok {
		return strings.TrimPrefix(context+": "+message, ": ")
	}
	return text
}

func (j *journal) latest() progress {
	if len(j.tests) == 0 {
		return progress{}
	}
	return j.tests[len(j.tests)-1]
}

// ended counts the tests that are over.
func (j *journal) ended() int {
	if j.latest().ended {
		return len(j.tests)
	}
	return max(0, len(j.tests)-1)
}
