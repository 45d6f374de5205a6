package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
)

// The topics that a config can choose from.
const (
	topicDown  = "down"
	topicUp    = "up"
	topicLag   = "lag"
	topicError = "error"
)

// Topics returns the names of all topics.
func Topics() []string { return []string{topicDown, topicUp, topicLag, topicError} }

const (
	// So many hitches within lagWindow are lag. One or two may be a plugin that loads.
	lagHitches = 3
	lagWindow  = 5 * time.Minute
	// staleAfter keeps errors and hitches that we read late from passing for news.
	staleAfter = 10 * time.Minute
	// maxErrorKinds bounds memory. Once it is reached, all are forgotten.
	maxErrorKinds = 10_000
)

// A Source turns one server's events into notices.
type Source struct {
	Server string
	// Topics are those to tell of. None means all.
	Topics []string
	Screen events.Screen
	Outbox *Outbox

	knownErrors map[string]bool
	hitches     []time.Time // the latest lagHitches
}

// details are the fields of the events that make news.
type details struct {
	Kind, Summary, Map, Plugin, File, Message string
	DownSeconds, Ms, Count, Players, Line     int
}

// learn notes the errors among earlier events, which are then not new.
func (s *Source) learn(earlier []events.Event) {
	for _, e := range earlier {
		if e.Action == plugin.EventError {
			s.isNew(s.read(e))
		}
	}
}

// tell passes on an event, if it is news.
func (s *Source) tell(e events.Event) {
	fresh, clock := time.Since(e.At) < staleAfter, e.At.UTC().Format("Jan 2 15:04:05 UTC")
	switch e.Action {
	case events.ServerDown:
		d := s.read(e)
		s.add(topicDown, "", fmt.Sprintf("went down, %s (%s). %s", clock, d.Kind, d.Summary))
	case events.ServerUp:
		d := s.read(e)
		text := fmt.Sprintf("came back, %s (%s)", clock, d.Kind)
		if d.DownSeconds > 0 {
			text += fmt.Sprint(", after ", time.Duration(d.DownSeconds)*time.Second)
		}
		s.add(topicUp, "", text+".")
	case events.Hitch:
		if d := s.read(e); fresh && s.lags(e.At, d.Count) {
			s.add(topicLag, "", fmt.Sprintf("lags, %s: a frame took %d ms on %s with %d players. The profile tool looks for the cause.", clock, d.Ms, d.Map, d.Players))
		}
	case plugin.EventError:
		if d := s.read(e); s.isNew(d) && fresh && !strings.Contains(d.Plugin, plugin.ScratchPrefix) {
			s.add(topicError, d.Plugin, fmt.Sprintf("has a new error in %s: %s", cmp.Or(d.Plugin, "SourceMod"), d.Message))
		}
	}
}

// read gives what a viewer would see, since anyone may be in the channel.
func (s *Source) read(e events.Event) (d details) {
	shown, _ := json.Marshal(s.Screen.Payload(e, access.Viewer)) // it came from JSON
	_ = json.Unmarshal(shown, &d)                                // a field of another type stays empty
	return d
}

func (s *Source) add(topic, subject, text string) {
	if len(s.Topics) > 0 && !slices.Contains(s.Topics, topic) {
		return
	}
	key := s.Server + " " + topic + " " + subject
	story := key
	if topic == topicDown || topic == topicUp {
		story = s.Server
	}
	s.Outbox.add(key, story, "Server "+s.Server+" "+text)
}

func (s *Source) lags(at time.Time, count int) bool {
	s.hitches = append(s.hitches, slices.Repeat([]time.Time{at}, min(max(count, 1), lagHitches))...)
	s.hitches = s.hitches[max(0, len(s.hitches)-lagHitches):]
	return len(s.hitches) == lagHitches && at.Sub(s.hitches[0]) <= lagWindow
}

var numbers = regexp.MustCompile(`\w*\d\w*`)

// isNew tells errors apart by their source line, or else by their words, because numbers vary between repeats.
func (s *Source) isNew(d details) bool {
	kind := fmt.Sprint(d.Plugin, " ", d.File, " ", d.Line)
	if d.Line == 0 {
		kind += numbers.ReplaceAllString(textfile.Cut(d.Message, maxLineBytes, ""), "")
	}
	if s.knownErrors[kind] {
		return false
	}
	if s.knownErrors == nil || len(s.knownErrors) == maxErrorKinds {
		s.knownErrors = map[string]bool{}
	}
	s.knownErrors[kind] = true
	return true
}

// recalledErrors is how many stored error events show which kinds are not new.
const recalledErrors = 2000

// Follow tells of the events that a feed receives from a time on, until ctx ends.
func (s *Source) Follow(ctx context.Context, feed *events.Feed, from time.Time) error {
	buffer, cursor := feed.Buffer()
	if first := slices.IndexFunc(buffer, func(e events.Event) bool { return e.ReceivedAt.UnixMilli() >= from.UnixMilli() }); first >= 0 {
		cursor = buffer[first].ID - 1
	}
	earlier, _, err := feed.Log(ctx, events.Query{Actions: events.Actions{plugin.EventError}, Before: cursor + 1, Limit: recalledErrors})
	if err != nil {
		return err
	}
	s.learn(earlier)
	for e, err := range feed.Follow(ctx, cursor) {
		if err != nil {
			return err
		}
		s.tell(e)
	}
	return nil
}
