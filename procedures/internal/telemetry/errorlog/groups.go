package errorlog

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/time/rate"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

const (
	// maxVariants is how many different messages one place may have before they become one group.
	maxVariants = 10
	// maxShapes is how many kinds of message without a source line are told apart for one plugin.
	maxShapes = 25
	// MaxSites is how many places that fail are remembered. The longest silent is forgotten first.
	MaxSites = 1000
)

// Group is an error and its repeats. Its Entry is the latest of them.
type Group struct {
	Entry
	Count      int       `json:"count" jsonschema_description:"How often it happened."`
	FirstAt    time.Time `json:"firstAt"`
	LastAt     time.Time `json:"lastAt"`
	ReceivedAt time.Time `json:"receivedAt" jsonschema_description:"When the latest repeat was read."`
	Varies     bool      `json:"varies,omitempty" jsonschema_description:"The message changes between repeats; this is the latest."`

	order int // tells apart errors of one second
}

// Filter selects groups. The zero Filter selects all.
type Filter struct {
	Plugin plugin.Name
	Since  time.Time // of the latest repeat, inclusive
	Until  time.Time // inclusive; only [Tracker.Search] can tell
}

func (f Filter) selects(file string) bool {
	if f.Plugin == "" || f.Plugin.Matches(file) {
		return true
	}
	if strings.HasSuffix(file, ".smx") {
		return false
	}
	name, _ := plugin.ParseName(file) // what a plugin reports of itself may be in any spelling
	return f.Plugin.Matches(string(name))
}

func (f Filter) covers(at time.Time) bool {
	// The log has whole seconds, so an error may seem older than a time before it.
	return !at.Before(f.Since.Truncate(time.Second)) && (f.Until.IsZero() || !at.After(f.Until))
}

// siteKey names a place that fails: a source line or, without one, a message's words.
type siteKey struct {
	plugin, file, native, shape string
	line                        int
}

type site struct {
	variants []*Group
	lastAt   time.Time

	budget *rate.Limiter
	held   Report // what the budget has kept back
}

type groups struct {
	sites     map[siteKey]*site
	shapes    map[string]int // by plugin
	added     int
	forgotten int // errors, with their repeats
}

func newGroups() *groups {
	return &groups{sites: map[siteKey]*site{}, shapes: map[string]int{}}
}

func (g *groups) siteOf(e Entry) *site {
	if s := g.sites[keyOf(e)]; s != nil {
		return s
	}
	key := keyOf(e.detached())
	if g.sites[key] == nil && g.shapes[key.plugin] >= maxShapes {
		key.shape = ""
	}
	if g.sites[key] == nil {
		if len(g.sites) >= MaxSites {
			g.forgetOldest()
		}
		if key.shape != "" {
			g.shapes[key.plugin]++
		}
		g.sites[key] = &site{lastAt: e.At, budget: rate.NewLimiter(rate.Every(repeatInterval), RepeatBurst)}
	}
	return g.sites[key]
}

func keyOf(e Entry) siteKey {
	key := siteKey{plugin: e.Plugin, file: e.File, native: e.Native, line: e.Line}
	if e.File == "" {
		key.shape = strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) {
				return r
			}
			return -1
		}, e.Message)
	}
	return key
}

func (g *groups) forgetOldest() {
	oldest := slices.MinFunc(slices.Collect(maps.Keys(g.sites)), func(a, b siteKey) int {
		return g.sites[a].lastAt.Compare(g.sites[b].lastAt)
	})
	for _, group := range g.sites[oldest].variants {
		g.forgotten += group.Count
	}
	delete(g.sites, oldest)
	if oldest.shape != "" {
		if g.shapes[oldest.plugin]--; g.shapes[oldest.plugin] == 0 {
			delete(g.shapes, oldest.plugin)
		}
	}
}

// add counts an error that happened count times. Errors may come in any order.
func (g *groups) add(e Entry, count int, now time.Time) *site {
	if len(e.Message) > maxMessage {
		e.Message = textfile.Cut(e.Message, maxMessage, cutMark)
	}
	s := g.siteOf(e)
	group := s.groupOf(e)
	group.Count += count
	if e.At.Before(group.FirstAt) {
		group.FirstAt = e.At
	}
	if !e.At.Before(group.LastAt) {
		if group.Message != e.Message || group.TimeGuessed != e.TimeGuessed || !slices.Equal(group.Stack, e.Stack) {
			group.Entry = e.detached()
		}
		g.added++
		group.At, group.LastAt, group.ReceivedAt, group.order = e.At, e.At, now, g.added
	}
	if e.At.After(s.lastAt) {
		s.lastAt = e.At
	}
	return s
}

// merge counts a group of another set.
func (g *groups) merge(other Group) {
	s := g.add(other.Entry, other.Count, other.ReceivedAt)
	group := s.groupOf(other.Entry)
	if other.FirstAt.Before(group.FirstAt) {
		group.FirstAt = other.FirstAt
	}
	if other.Varies {
		s.collapse()
	}
}

func (s *site) groupOf(e Entry) *Group {
	for _, group := range s.variants {
		if group.Varies || group.Message == e.Message {
			return group
		}
	}
	if len(s.variants) == maxVariants {
		return s.collapse()
	}
	group := &Group{Entry: e.detached(), FirstAt: e.At, LastAt: e.At}
	s.variants = append(s.variants, group)
	return group
}

func (s *site) collapse() *Group {
	all := *slices.MaxFunc(s.variants, func(a, b *Group) int { return byAge(*a, *b) })
	all.Count, all.Varies = 0, true
	for _, group := range s.variants {
		all.Count += group.Count
		if group.FirstAt.Before(all.FirstAt) {
			all.FirstAt = group.FirstAt
		}
	}
	s.variants = []*Group{&all}
	return &all
}

// list returns the groups that pass the filter, oldest first.
func (g *groups) list(filter Filter) []Group {
	var found []Group
	for key, s := range g.sites {
		if !filter.selects(key.plugin) {
			continue
		}
		for _, group := range s.variants {
			if filter.covers(group.LastAt) {
				found = append(found, *group)
			}
		}
	}
	slices.SortFunc(found, byAge)
	return found
}

func byAge(a, b Group) int {
	return cmp.Or(a.LastAt.Compare(b.LastAt), cmp.Compare(a.order, b.order))
}
