// Package incidents notices when a game server goes down and comes back, tells
// what kind of outage it was as far as the evidence goes, and keeps the evidence.
//
// The bridge plugin keeps the game's last 10 runs in SourceMod's data/mcp_bridge.PORT.runs, one a
// line: an id, the size of console.log at the start, the phase and the map. The phase is loading,
// playing, hibernating, unloaded or quit. A run that ended in one of the first three crashed. A map
// change, hibernation and a reload of the plugin are no incidents. The ends of logs are read when
// someone asks, so a log that was deleted is gone from the evidence.
package incidents

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Kind is what sort of outage an incident was.
type Kind string

// The kinds. Each but Unknown needs evidence of its own.
const (
	Crash       Kind = "crash"       // the process ended without shutting down
	Freeze      Kind = "freeze"      // it lived on, and ran no frames
	Restart     Kind = "restart"     // it shut down in order
	Unreachable Kind = "unreachable" // it played on, and we could not reach it
	Unknown     Kind = "unknown"
)

// An Incident is one outage.
type Incident struct {
	ID   int64
	Kind Kind
	// Finding says what was seen, and names no cause.
	Finding string
	// The game went down between LastSeenAt and At.
	LastSeenAt, At time.Time
	// UpAt is zero while the game is down. It is At if we never saw it down.
	UpAt time.Time
	// Run is the run of the game that went down, as far as the bridge plugin told.
	Run    run
	Traces Traces
}

// Ongoing reports whether the game has yet to come back.
func (i Incident) Ongoing() bool { return i.UpAt.IsZero() }

// Map is the last map that the game was known to be on.
func (i Incident) Map() string { return i.Run.Map }

// DownSeconds is for how long the game was seen to be down. It is 0 until it is back.
func (i Incident) DownSeconds() int {
	return int(max(0, i.UpAt.Sub(i.At)) / time.Second)
}

// MayBeOfNextRun reports whether a moment is too near the game's new start to count as before the incident.
func (i Incident) MayBeOfNextRun(at time.Time) bool {
	restarted := !i.Ongoing() && (i.Kind == Crash || i.Kind == Restart)
	return restarted && at.After(i.LastSeenAt) && i.UpAt.Sub(at) < rounding
}

// Summary is fit for any role: it holds no address, path or log text.
func (i Incident) Summary() string {
	sentences := []string{i.Finding}
	if i.At.Sub(i.LastSeenAt) > unwatchedAfter {
		sentences = append(sentences, fmt.Sprintf("It was not being watched, so this happened at some time after %s.", i.LastSeenAt.UTC().Format(time.RFC3339)))
	}
	if changed := i.Traces.ChangedPlugins; len(changed) > 0 && i.isFault() {
		sentences = append(sentences, "Changed through sourcemod-mcp shortly before, which need not be the cause: "+someOf(changed)+".")
	}
	return strings.Join(sentences, " ")
}

// isFault reports whether something in the game may be to blame.
func (i Incident) isFault() bool { return i.Kind != Restart && i.Kind != Unreachable }

func someOf(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// Shared names what at least two of the faults among some incidents, and at least half, have in common.
func Shared(all []Incident) (shared []string) {
	faults := slices.DeleteFunc(slices.Clone(all), func(i Incident) bool { return !i.isFault() })
	counts := map[string]int{}
	var traits []string
	for _, i := range faults {
		for _, trait := range i.traits() {
			if counts[trait]++; counts[trait] == 1 {
				traits = append(traits, trait)
			}
		}
	}
	slices.SortStableFunc(traits, func(a, b string) int { return counts[b] - counts[a] })
	for _, trait := range traits[:min(len(traits), maxListed)] {
		if n := counts[trait]; n >= 2 && 2*n >= len(faults) {
			shared = append(shared, fmt.Sprintf("%d of the %d crashes, freezes and unknowns %s.", n, len(faults), trait))
		}
	}
	return shared
}

func (i Incident) traits() (traits []string) {
	for _, file := range i.Traces.ChangedPlugins {
		traits = append(traits, "came shortly after a change to "+file)
	}
	if i.Run.Phase == loading {
		traits = append(traits, "came while a map was loading")
	}
	if i.Run.Map != "" {
		traits = append(traits, "had "+i.Run.Map+" as the last map")
	}
	if i.Run.ID != "" && i.At.Sub(i.Run.StartedAt) < 2*time.Minute {
		traits = append(traits, "came within 2 minutes of the game's start")
	}
	return traits
}
