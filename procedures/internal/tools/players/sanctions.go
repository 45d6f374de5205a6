package players

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
)

const (
	mostAuditEntries = 10_000
	mostSanctions    = 50
	// sameDeed is how far apart two reports of one action can be.
	sameDeed = 15 * time.Second
)

type Sanction struct {
	At      time.Time `json:"at"`
	Action  string    `json:"action" jsonschema_description:"As in moderate; silence is mute and gag. dropped is a leave whose reason speaks of a kick or a ban."`
	By      string    `json:"by,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	Minutes *int      `json:"minutes,omitempty"`
	Source  string    `json:"source" validate:"oneof=audit game" jsonschema_description:"audit is a call of moderate."`
	Unsure  bool      `json:"unsure,omitempty" jsonschema_description:"It was sent, and its outcome is unknown."`
}

var forcedLeave = regexp.MustCompile(`(?i)\b(kicked|banned|voted off)\b`)

// sanctions joins what we did, what SourceMod reported and why visits ended, telling each deed once.
func (l *lookup) sanctions(ctx context.Context, person events.Person, story events.Story) ([]Sanction, error) {
	all, err := l.ourSanctions(ctx, person, story.Visits)
	if err != nil {
		return nil, err
	}
	ours := len(all)
	told := func(among []Sanction, at time.Time, actions ...string) bool {
		return slices.ContainsFunc(among, func(s Sanction) bool { return slices.Contains(actions, s.Action) && s.At.Sub(at).Abs() < sameDeed })
	}
	for _, e := range story.Sanctions {
		s, _ := e.Sanction()
		// They may be in the event as the admin.
		if id, _ := steamid.Parse(s.SteamID); !person.Is(events.Person{Name: s.Name, SteamID: id}) {
			continue
		}
		if s.By() != events.Console || !told(all[:ours], e.At, s.Kind) {
			all = append(all, Sanction{At: e.At.UTC(), Action: s.Kind, By: s.By(), Reason: s.Reason, Minutes: s.Minutes, Source: "game"})
		}
	}
	for _, visit := range story.Visits {
		if forcedLeave.MatchString(visit.Reason) && !told(all, visit.Left, "kick", "ban") {
			all = append(all, Sanction{At: visit.Left, Action: "dropped", Reason: visit.Reason, Source: "game"})
		}
	}
	slices.SortStableFunc(all, func(a, b Sanction) int { return b.At.Compare(a.At) })
	if len(all) > mostSanctions {
		l.note(fmt.Sprintf("Only the latest %d of %d acts of moderation are shown.", mostSanctions, len(all)))
	}
	return append([]Sanction{}, all[:min(len(all), mostSanctions)]...), nil
}

func (l *lookup) ourSanctions(ctx context.Context, person events.Person, visits []events.Visit) (ours []Sanction, err error) {
	// A moderator may read every call of moderate that was not refused.
	page, err := l.audit.List(ctx, audit.Reader{Procedures: []string{"moderate"}}, audit.Filter{Server: l.name, Procedure: "moderate"}, 0, mostAuditEntries)
	if page.More {
		l.note(fmt.Sprintf("Only the latest %d calls of moderate were read.", mostAuditEntries))
	}
	for _, entry := range page.Entries {
		if entry.Outcome != audit.OK && entry.Outcome != audit.Unknown || !targets(entry, person, visits) {
			continue
		}
		s := Sanction{At: entry.At, By: entry.Account, Source: "audit", Unsure: entry.Outcome == audit.Unknown}
		s.Action, _ = entry.Input["action"].(string)
		s.Reason, _ = entry.Input["reason"].(string)
		if minutes, ok := wholeNumber(entry.Input["minutes"]); ok && s.Action == "ban" {
			s.Minutes = &minutes
		}
		ours = append(ours, s)
	}
	return ours, err
}

// targets reports whether a call was for a person. An earlier release recorded only
// the user id, which is another's after each restart, so it counts within a visit.
func targets(entry audit.Entry, person events.Person, visits []events.Visit) bool {
	if id, ok := steamid.Parse(fmt.Sprint(entry.Input["steamid"])); ok {
		return id == person.SteamID
	}
	userID, ok := wholeNumber(entry.Input["userid"])
	return ok && slices.ContainsFunc(visits, func(v events.Visit) bool { return v.UserID == userID && v.Covers(entry.At) })
}

// wholeNumber reads an argument as it was recorded, which is as it was sent: a number, or one in a string.
func wholeNumber(value any) (int, bool) {
	number, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	return int(number), err == nil
}
