package incidents

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A phase is what a run was last doing, in the bridge plugin's words.
type phase string

const (
	playing     phase = "playing"
	loading     phase = "loading"
	hibernating phase = "hibernating"
	unloaded    phase = "unloaded" // the bridge plugin was, so it knows no more
	quit        phase = "quit"
)

// A run is one life of the game's process.
type run struct {
	ID        string
	StartedAt time.Time
	// ConsoleBytes is the size that console.log had at the start, or -1 if there was none.
	ConsoleBytes int64
	Phase        phase
	Map          string
}

// runLine is a line of the bridge plugin's record. An id starts with the Unix time.
var runLine = regexp.MustCompile(`(?m)^(([0-9a-f]{8})[0-9a-f]{8}) (-?\d+) (\w+)(.*)$`)

// parseRuns reads the record, oldest first. skew is how far our clock is ahead of the game's.
func parseRuns(text string, skew time.Duration) (runs []run) {
	for _, match := range runLine.FindAllStringSubmatch(text, -1) {
		started, _ := strconv.ParseInt(match[2], 16, 64) // the pattern admits only numbers
		size, _ := strconv.ParseInt(match[3], 10, 64)
		runs = append(runs, run{match[1], time.Unix(started, 0).Add(skew), size, phase(match[4]), strings.TrimSpace(match[5])})
	}
	return runs
}

// ending judges a run that is known to be over.
func (r run) ending() (Kind, string) {
	const died, how = "The game's process ended without shutting down", ": it crashed, was killed, or lost its machine."
	switch r.Phase {
	case playing:
		return Crash, died + how
	case loading:
		return Crash, died + ", while it was starting or changing map" + how
	case hibernating:
		return Crash, died + ", while it was hibernating" + how
	case quit:
		return Restart, "The game shut down in order, as it does for quit or a restart."
	case unloaded:
		return Unknown, "The game ended while the bridge plugin was unloaded, so how is not known."
	}
	return Unknown, "The game ended, and the bridge plugin has no record of how."
}
