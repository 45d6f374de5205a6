package handles

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

const (
	// SampleInterval is how often [Sampler.Sample] should be called.
	SampleInterval = 10 * time.Minute

	// The game stands still while SourceMod dumps its handles. These are the most that are dumped
	// unasked: while frames run, and in hibernation, where only a player who joins would wait.
	maxDumped       = 5000
	maxDumpedAsleep = 100_000
	// manyHandles is a problem without steady growth, since a fast leak leaves no time to see that.
	manyHandles = 50_000
)

// A Sampler looks at the handles now and then, to find a leak before SourceMod unloads the plugin for it.
type Sampler struct {
	Counter Counter

	mu      sync.Mutex
	total   climb // of the level
	byOwner map[string]climb
}

// Sample notes the level, and counts each owner's handles too if that cannot cause a hitch.
func (s *Sampler) Sample(ctx context.Context) error {
	level, ok := readLevel(ctx, s.Counter.Link)
	if !ok {
		return nil // bridge_status says why
	}
	s.addLevel(time.Now(), level.Median)
	harmless := level.Highest <= maxDumped || level.Highest <= maxDumpedAsleep && s.Counter.Link.Status(ctx).Hibernating
	if !harmless || s.Counter.GameRoot == "" {
		return nil
	}
	_, err := s.Count(ctx)
	return err
}

// Count counts at once, whatever that costs, and takes the result as a sample.
func (s *Sampler) Count(ctx context.Context) ([]Count, error) {
	counts, err := s.Counter.Count(ctx)
	if err == nil {
		s.addCounts(time.Now(), counts)
	}
	return counts, err
}

func (s *Sampler) addLevel(at time.Time, level int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hasFallen(level) {
		s.byOwner = nil
	}
	s.total = s.total.with(at, level)
}

// hasFallen reports whether a reload or a restart has freed what may have been a leak.
func (s *Sampler) hasFallen(level int) bool {
	return s.total.count-level > max(steadyGrowth, s.total.count-s.total.from)/2
}

func (s *Sampler) addCounts(at time.Time, counts []Count) {
	sums := map[string]int{}
	for _, c := range counts {
		sums[c.Plugin] += c.Count
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	climbs := map[string]climb{}
	for owner, sum := range sums {
		climbs[owner] = s.byOwner[owner].with(at, sum)
	}
	s.byOwner = climbs
}

// Problems tells of counts that grow steadily or are very high, unless they have fallen since the last sample.
func (s *Sampler) Problems(ctx context.Context) []plugin.Problem {
	problems := s.problems()
	if len(problems) == 0 {
		return nil
	}
	level, ok := readLevel(ctx, s.Counter.Link)
	s.mu.Lock()
	defer s.mu.Unlock()
	if ok && s.hasFallen(level.Median) {
		return nil
	}
	return problems
}

func (s *Sampler) problems() (problems []plugin.Problem) {
	const (
		reload   = " Reloading a plugin frees its handles."
		findType = "Call get_handles twice, with since, to see which type grows." + reload
		findWho  = "Call get_handles to see whose they are; with so many, the game stands still for a moment." + reload
	)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, owner := range slices.Sorted(maps.Keys(s.byOwner)) {
		// Dumps end when there are too many handles, and the level then tells whether the growth goes on.
		if c := s.byOwner[owner]; c.isSteady() && (!s.total.at.After(c.at) || s.total.idle < steadyRises) {
			problems = append(problems, growthProblem("The handles of "+fullName(owner, nil), c, findType))
		}
	}
	switch {
	case len(problems) > 0:
	case s.total.isSteady():
		problems = append(problems, growthProblem("SourceMod's handles, by an estimate,", s.total, findWho))
	case s.total.count >= manyHandles:
		problems = append(problems, plugin.Problem{Code: "handles_many", Remedy: findWho, Message: fmt.Sprintf(
			"About %d handles were open at %s, as in a fast leak. When SourceMod runs out, it unloads the plugin that has the most",
			s.total.count, s.total.at.UTC().Format(time.RFC3339))})
	}
	return problems
}

func growthProblem(whose string, c climb, remedy string) plugin.Problem {
	return plugin.Problem{Code: "handles_grow", Remedy: remedy, Message: fmt.Sprintf(
		"%s grew steadily from %d to %d in the %.0f minutes up to %s, as they do in a leak",
		whose, c.from, c.count, c.at.Sub(c.since).Minutes(), c.at.UTC().Format(time.RFC3339))}
}
