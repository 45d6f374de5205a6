package plugintest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// keptRuns is how many lives of the game the bridge plugin remembers.
const keptRuns = 10

// newRunID starts with the time, as the bridge plugin's does.
func newRunID() string { return fmt.Sprintf("%08x%08x", time.Now().Unix(), rand.Uint32()) }

// runLine is what the bridge plugin's record would say of the present run.
func (s *Simulator) runLine() string {
	phase := "playing"
	if s.bridge == nil {
		phase = "unloaded"
	} else if s.hibernating {
		phase = "hibernating"
	}
	return fmt.Sprintf("%s -1 %s %s\n", s.runID, phase, s.mapName)
}

func (s *Simulator) endRun() {
	s.endedRuns = append(s.endedRuns[max(0, len(s.endedRuns)-keptRuns+2):], s.runLine())
}

// runs tells of no stalls, since the simulator runs no frames.
func (s *Simulator) runs(arguments) (any, error) {
	return object{"now": time.Now().Unix(), "runs": strings.Join(s.endedRuns, "") + s.runLine()}, nil
}
