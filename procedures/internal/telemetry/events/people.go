package events

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

var (
	visitActions  = Actions{plugin.EventPlayerConnect, plugin.EventPlayerDisconnect}
	chatActions   = Actions{plugin.EventPlayerSay}
	renameActions = Actions{"player_rename"}
	// Each of these events names one person.
	namingActions = slices.Concat(visitActions, chatActions, renameActions)
)

const (
	// mostPeoplePages bounds a search among bots, who have no account by which to leave them out once found.
	mostPeoplePages = 100
	peoplePage      = 100
	// otherEventsRead is how far a search goes among deaths and the like, for a name that is in nothing else.
	otherEventsRead = 500
)

// Is reports whether two are the same person. Only those without an account are told by their names.
func (p Person) Is(other Person) bool {
	return p.SteamID == other.SteamID && (p.SteamID != 0 || p.Name == other.Name)
}

// FindPeople returns up to most of the recorded people whom who selects, and whether there may be others.
func (f *Feed) FindPeople(ctx context.Context, who Who, most int) (found []Person, more bool, err error) {
	filter := Filter{Player: who, Role: access.Admin}
	collect := func(page Page) {
		for _, e := range slices.Backward(page.Events) {
			for _, p := range e.People() {
				// Elsewhere, a missing id is one that Steam had not confirmed yet.
				if who.Match(p) && (p.SteamID != 0 || visitActions.Match(e)) && !slices.ContainsFunc(found, p.Is) {
					if found = append(found, p); p.SteamID != 0 {
						filter.except = append(filter.except, p.SteamID)
					}
				}
			}
		}
	}
	latest, err := f.Search(ctx, Query{Limit: otherEventsRead}, filter)
	if collect(latest); err != nil {
		return nil, false, err
	}
	// The events of people who are found can now be passed over.
	q := Query{Actions: namingActions, Limit: peoplePage, Before: latest.Before}
	unfinished := latest.Unfinished
	for pages := 0; q.Before != 0 && !unfinished && len(found) <= most && pages < mostPeoplePages; pages++ {
		page, err := f.Search(ctx, q, filter)
		if err != nil {
			return nil, false, err
		}
		collect(page)
		q.Before, unfinished = page.Before, page.Unfinished
	}
	return found[:min(most, len(found))], q.Before != 0 || len(found) > most, nil
}

// A Visit lacks a time that was not recorded, as when the game crashed.
type Visit struct {
	Joined time.Time `json:"joined,omitzero"`
	Left   time.Time `json:"left,omitzero"`
	Reason string    `json:"reason,omitempty"`
	UserID int       `json:"userid"`
}

// Covers reports whether the visit may have been going on at a time, or had ended moments before.
func (v Visit) Covers(at time.Time) bool {
	const moments = 15 * time.Second
	return at.After(v.Joined.Add(-time.Second)) && (v.Left.IsZero() || at.Before(v.Left.Add(moments)))
}

// A Line is a line of chat.
type Line struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// A Story is what the recorded events tell of one person. Its lists are newest first.
type Story struct {
	Names               []string
	FirstSeen, LastSeen time.Time
	Visits              []Visit
	Chat                []Line
	Sanctions           []Event
	// Cut means that there are older events than depth let in, and Unfinished is as in [Page].
	Cut, Unfinished bool
}

// StoryOf reads the newest depth of a person's joins and leaves, of their chat and of the rest.
func (f *Feed) StoryOf(ctx context.Context, person Person, depth int) (story Story, err error) {
	filter := Filter{Player: Who{SteamID: person.SteamID}, Role: access.Admin}
	if person.SteamID == 0 {
		filter.Player = Named(person.Name)
	}
	var all []Event
	for _, actions := range []Actions{visitActions, chatActions, renameActions, {PlayerModerated}, nil} {
		page, err := f.Search(ctx, Query{Actions: actions, Limit: depth}, filter)
		if err != nil {
			return Story{}, err
		}
		all = append(all, page.Events...)
		story.Unfinished = story.Unfinished || page.Unfinished
		story.Cut = story.Cut || !page.Unfinished && page.Before != 0 && actions != nil
	}
	slices.SortFunc(all, func(a, b Event) int { return cmp.Compare(b.ID, a.ID) })
	for _, e := range slices.CompactFunc(all, func(a, b Event) bool { return a.ID == b.ID }) {
		story.add(e, person)
	}
	if person.SteamID == 0 && len(story.Chat) == 0 && len(story.Visits) > 0 {
		story.Chat, err = f.namelessChat(ctx, story.Visits[0], depth)
	}
	return story, err
}

type playerPayload struct {
	UserID       int
	Text, Reason string
}

// add takes the events from the newest.
func (s *Story) add(e Event, person Person) {
	people := e.People()
	i := slices.IndexFunc(people, person.Is)
	if i < 0 {
		return
	}
	if name := people[i].Name; name != "" && !slices.Contains(s.Names, name) {
		s.Names = append(s.Names, name)
	}
	at := e.At.UTC()
	if e.Action == PlayerModerated { // which does not show that they were there
		s.Sanctions = append(s.Sanctions, e)
		return
	}
	if s.FirstSeen = at; s.LastSeen.IsZero() {
		s.LastSeen = at
	}
	var payload playerPayload
	_ = json.Unmarshal(e.Payload, &payload) // a field of another type stays empty
	switch next := len(s.Visits) - 1; {
	case chatActions.Match(e):
		s.Chat = append(s.Chat, Line{At: at, Text: payload.Text})
	case e.Action == plugin.EventPlayerDisconnect:
		s.Visits = append(s.Visits, Visit{Left: at, Reason: payload.Reason, UserID: payload.UserID})
	case e.Action != plugin.EventPlayerConnect:
	case next >= 0 && s.Visits[next].Joined.IsZero() && s.Visits[next].UserID == payload.UserID:
		s.Visits[next].Joined = at
	default:
		s.Visits = append(s.Visits, Visit{Joined: at, UserID: payload.UserID})
	}
}

// namelessChat finds the chat of a visit that the older plugin reported, which gives only a user id.
func (f *Feed) namelessChat(ctx context.Context, visit Visit, depth int) (chat []Line, err error) {
	page, err := f.Search(ctx, Query{Actions: chatActions, Since: visit.Joined, Until: visit.Left, Limit: depth}, Filter{})
	for _, e := range slices.Backward(page.Events) {
		var payload playerPayload
		if e.Action == plugin.EventPlayerChat && json.Unmarshal(e.Payload, &payload) == nil && payload.UserID == visit.UserID {
			chat = append(chat, Line{At: e.At.UTC(), Text: payload.Text})
		}
	}
	return chat, err
}

// LastName returns the name in the latest recorded event of the person whom who selects, or "".
func (f *Feed) LastName(ctx context.Context, who Who) (string, error) {
	page, err := f.Search(ctx, Query{Actions: namingActions, Limit: 1}, Filter{Player: who, Role: access.Admin})
	for _, e := range page.Events {
		for _, p := range e.People() {
			return p.Name, nil
		}
	}
	return "", err
}

// RecordedSince returns the time of the oldest recorded event, or zero if there is none.
func (f *Feed) RecordedSince(ctx context.Context) (time.Time, error) {
	oldest, err := f.query(ctx, `WHERE server = ? ORDER BY id LIMIT 1`, f.server)
	if len(oldest) == 0 {
		return time.Time{}, err
	}
	return oldest[0].At.UTC(), nil
}

// MissingOfPeople returns what the store lacks of chat, joins and leaves.
func (f *Feed) MissingOfPeople(ctx context.Context) ([]store.Loss, error) {
	return f.Missing(ctx, Query{Actions: visitActions})
}
