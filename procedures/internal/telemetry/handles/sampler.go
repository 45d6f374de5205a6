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
	// maxSampled is the most handles that are counted unasked. The game stands still
	// while SourceMod writes each, and more could make that a hitch.
	maxSampled = 8000

	// A plugin's count grows steadily once it has risen so often, by so much in all, without falling back.
	steadyRises  = 5
	steadyGrowth = 1000
)

// A climb is how one owner's count has grown since it last fell.
type climb struct {
	since       time.Time
	from, count int
	rises, idle int // how many samples showed a rise, and how many in a row have not
}

// A Sampler counts handles now and then, to find a leak before SourceMod unloads the plugin for it.
type Sampler struct {
	Counter Counter

	mu      sync.Mutex
	sameRun func(context.Context) (bool, error)
	at      time.Time
	total   int
	climbs  map[string]climb
}

// Sample takes a sample, unless that could disturb the game.
func (s *Sampler) Sample(ctx context.Context) error {
	state, err := s.Counter.Link.State(ctx)
	if err != nil || s.Counter.GameRoot == "" {
		return nil //nolint:nilerr // bridge_status says why the game cannot be reached
	}
	s.forgetAnEndedRun(ctx)
	s.mu.Lock()
	first, total := s.at.IsZero(), s.total
	s.mu.Unlock()
	// Nobody knows how long the first count will take.
	if first && state.Humans > 0 || total > maxSampled {
		return nil
	}
	_, err = s.Count(ctx)
	return err
}

// Count counts at once, whatever that costs, and takes the result as a sample.
func (s *Sampler) Count(ctx context.Context) ([]Count, error) {
	counts, err := s.Counter.Count(ctx)
	if err != nil {
		return nil, err
	}
	sameRun, _ := s.Counter.Link.MarkRun(ctx) // without it, the next sample shows a restart as a fall
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sameRun = sameRun
	s.add(time.Now(), counts)
	return counts, nil
}

func (s *Sampler) forgetAnEndedRun(ctx context.Context) {
	s.mu.Lock()
	sameRun := s.sameRun
	s.mu.Unlock()
	if sameRun == nil {
		return
	}
	if same, err := sameRun(ctx); err == nil && !same {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sameRun, s.at, s.total, s.climbs = nil, time.Time{}, 0, nil
	}
}

func (s *Sampler) add(at time.Time, counts []Count) {
	byOwner := map[string]int{}
	s.total = 0
	for _, c := range counts {
		byOwner[c.Plugin] += c.Count
		s.total += c.Count
	}
	climbs := map[string]climb{}
	for owner, count := range byOwner {
		c, known := s.climbs[owner]
		switch {
		case !known || c.count-count > (c.count-c.from)/10: // a small dip is a player who left
			c = climb{since: at, from: count}
		case at.Sub(s.at) < SampleInterval/2: // a burst of calls to get_handles shows nothing steady
		case count > c.count:
			c.rises, c.idle = c.rises+1, 0
		default:
			c.idle++
		}
		c.count = count
		climbs[owner] = c
	}
	s.at, s.climbs = at, climbs
}

// Problems names the owners whose counts grow steadily, and says so if sampling has stopped.
func (s *Sampler) Problems(ctx context.Context) []plugin.Problem {
	if len(s.problems()) > 0 {
		s.forgetAnEndedRun(ctx)
	}
	return s.problems()
}

func (s *Sampler) problems() (problems []plugin.Problem) {
	const remedy = "Call get_handles twice, with since, to see which type grows. Reloading a plugin frees its handles, and a call to get_handles then clears this."
	s.mu.Lock()
	defer s.mu.Unlock()
	var most string
	for _, owner := range slices.Sorted(maps.Keys(s.climbs)) {
		c := s.climbs[owner]
		if c.count > s.climbs[most].count {
			most = owner
		}
		if c.rises >= steadyRises && c.count-c.from >= steadyGrowth && c.idle < steadyRises {
			problems = append(problems, plugin.Problem{Code: "handles_grow", Remedy: remedy, Message: fmt.Sprintf(
				"The handles of %s grew steadily from %d to %d in the %.0f minutes up to %s, as they do in a leak",
				fullName(owner, nil), c.from, c.count, s.at.Sub(c.since).Minutes(), s.at.UTC().Format(time.RFC3339))})
		}
	}
	if c := s.climbs[most]; s.total > maxSampled && len(problems) == 0 {
		problems = append(problems, plugin.Problem{Code: "handles_many", Remedy: remedy, Message: fmt.Sprintf(
			"There were %d handles at %s, too many to watch for leaks without a hitch. The most, %d, were those of %s",
			s.total, s.at.UTC().Format(time.RFC3339), c.count, fullName(most, nil))})
	}
	return problems
}
