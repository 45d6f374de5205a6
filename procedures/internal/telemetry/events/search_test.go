package events

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

func said(name, steamID, text string) plugin.Event {
	return plugin.Event{Action: plugin.EventPlayerSay, Payload: encode(map[string]string{"name": name, "steamid": steamID, "text": text})}
}

func (h host) index() {
	h.t.Helper()
	h.check(h.feed.Index(h.t.Context(), testScreen))
}

func (h host) search(q Query, role access.Role, player, text string) Page {
	h.t.Helper()
	who, err := ParseWho("player", player)
	h.check(err)
	page, err := h.feed.Search(h.t.Context(), q, Filter{Player: who, Text: text, Role: role, Screen: testScreen})
	h.check(err)
	return page
}

func (h host) scalar(query string) (n int64) {
	h.t.Helper()
	h.check(h.feed.db.Read.QueryRowContext(h.t.Context(), query).Scan(&n))
	return n
}

func idsOf(events []Event) (ids []int64) {
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	return ids
}

func TestSearch(t *testing.T) {
	t.Parallel()
	h := newHost(t, openStore(t), "default")
	h.feed.limits.tail = 1
	h.give(
		said("Überlord", "[U:1:22202]", "100% sure"),
		said("ΟΔΥΣΣΕΥΣ", "[U:1:2220]", `a_b "c" OR d* <3`),
		said("𝓜𝓲𝓪", "[U:1:3]", "ПРИВЕТ Straße"),
		said("[U:1:22202]", "[U:1:4]", "join 203.0.113.9:27015 now"),
		event(plugin.EventPlayerDeath, `{"victim_name":"İpek","victim_steamid":"[U:1:5]","attacker_name":"猫","attacker_steamid":"STEAM_1:0:11101","weapon":"knife"}`),
		event(plugin.EventPrint, `{"plugin":"shop.smx","text":"balance 31337"}`),
		event("bought", `{"plugin":"shop.smx","name":"Hidden","steamid":"[U:1:6]"}`),
		event("joined", `{"address":"loopback","file":"/home/tf/secret/addons/x.cfg"}`),
		event(plugin.EventPlayerConnect, `{"name":"Older","userid":2}`),
	)
	for _, state := range []string{"before the index", "with the index"} {
		for _, c := range []struct {
			role         access.Role
			player, text string
			want         []int64
		}{
			{access.Viewer, "[U:1:22202]", "", []int64{1, 5}},
			{access.Viewer, "STEAM_0:0:11101", "", []int64{1, 5}},
			{access.Viewer, "https://steamcommunity.com/profiles/76561197960287930/", "SURE", []int64{1}},
			{access.Viewer, "ü", "", []int64{1}},
			{access.Viewer, "U\u0308BER ", "", []int64{1}},
			{access.Viewer, "σευς", "", []int64{2}},
			{access.Viewer, "mia", "", []int64{3}},
			{access.Viewer, "ip", "", []int64{5}},
			{access.Viewer, "猫", "", []int64{5}},
			{access.Viewer, "older", "", []int64{9}},
			{access.Viewer, "%", "", nil},
			{access.Viewer, "knife", "", nil},
			{access.Viewer, "", "lord", nil},
			{access.Viewer, "", "%", []int64{1}},
			{access.Viewer, "", "_", []int64{2}},
			{access.Viewer, "", `"c" or D* <`, []int64{2}},
			{access.Viewer, "", "sure OR knife", nil},
			{access.Viewer, "", "привет STRASSE", []int64{3}},

			{access.Viewer, "", "203.0.113.9", nil},
			{access.Viewer, "", "113", nil},
			{access.Viewer, "", "loopback", nil},
			{access.Viewer, "", "join [address] now", []int64{4}},
			{access.Moderator, "", "join 203.0.113.9", []int64{4}},
			{access.Moderator, "", "loopback", []int64{8}},
			{access.Moderator, "", "31337", nil},
			{access.Moderator, "", "secret", nil},
			{access.Moderator, "hidden", "", nil},
			{access.Moderator, "[U:1:6]", "", nil},
			{access.Admin, "", "31337", []int64{6}},
			{access.Admin, "", "secret", []int64{8}},
			{access.Admin, "[U:1:6]", "shop", []int64{7}},
		} {
			if got := idsOf(h.search(Query{Limit: 10}, c.role, c.player, c.text).Events); !slices.Equal(got, c.want) {
				t.Errorf("%s, a %s who asks for the player %q and the text %q gets %v, want %v", state, c.role, c.player, c.text, got, c.want)
			}
		}
		h.index()
	}
}

// The index must give what reading every event gives, whatever has been indexed, merged and deleted.
func TestTheIndexChangesNoAnswer(t *testing.T) {
	t.Parallel()
	db, servers := openStore(t), 0
	start := time.Now().Add(-time.Hour).Truncate(time.Second)
	word := rapid.StringOfN(rapid.RuneFrom([]rune("abÉé ")), 0, 5, -1)
	moment := rapid.Custom(func(t *rapid.T) time.Time {
		return start.Add(time.Duration(rapid.IntRange(0, 9).Draw(t, "minute")) * time.Minute)
	})
	action := rapid.SampledFrom([]string{plugin.EventPlayerSay, plugin.EventPlayerConnect, plugin.EventPrint})
	rapid.Check(t, func(r *rapid.T) {
		servers++
		f := NewFeed(db, fmt.Sprint(servers))
		f.limits = indexLimits{tail: 3, events: rapid.SampledFrom([]int{8, 200}).Draw(r, "events"), bytes: 5000, scanTime: time.Hour}
		must := func(err error) {
			if err != nil {
				r.Fatal(err)
			}
		}
		for range rapid.IntRange(1, 4).Draw(r, "rounds") {
			var batch []Event
			for range rapid.IntRange(1, 5).Draw(r, "kinds") {
				e := Event{At: moment.Draw(r, "at"), Action: action.Draw(r, "action"), Payload: said(word.Draw(r, "name"), "[U:1:1]", word.Draw(r, "text")).Payload}
				batch = append(batch, slices.Repeat([]Event{e}, rapid.SampledFrom([]int{1, 2, 40}).Draw(r, "times"))...)
			}
			must(f.commit(t.Context(), batch, func(s *State) { s.Recording = true }))
			if rapid.Bool().Draw(r, "index") {
				must(f.Index(t.Context(), testScreen))
			}
			if rapid.Bool().Draw(r, "delete") {
				_, err := drop(t.Context(), db, store.Crowded, `WHERE server = ? AND id % ? = 0`, f.server, rapid.IntRange(2, 9).Draw(r, "every"))
				must(err)
			}
		}
		all, _, err := f.Log(t.Context(), Query{Limit: 1000})
		must(err)

		q := Query{Limit: rapid.SampledFrom([]int{7, 100}).Draw(r, "limit"), Until: moment.Draw(r, "until"), Actions: rapid.SliceOfN(action, 0, 2).Draw(r, "actions")}
		name, text := word.Draw(r, "player"), word.Draw(r, "search")
		want := slices.DeleteFunc(all, func(e Event) bool {
			has := func(field, part string) bool {
				return strings.Contains(strings.ToUpper(decode(e.Payload)[field].(string)), strings.ToUpper(part))
			}
			return e.At.After(q.Until) || !q.Actions.Match(e) || !has("name", name) || !has("text", text)
		})
		var got []Event
		for more := true; more; more = q.Before != 0 {
			page, err := f.Search(t.Context(), q, Filter{Player: Named(name), Text: text, Role: access.Admin})
			must(err)
			got, q.Before = append(page.Events, got...), page.Before
		}
		if !slices.Equal(idsOf(got), idsOf(want)) {
			r.Fatalf("found %v, want %v", idsOf(got), idsOf(want))
		}
	})
}

func TestASearchThatRunsOutOfTimeSaysWhereToGoOn(t *testing.T) {
	t.Parallel()
	h := newHost(t, openStore(t), "default")
	h.feed.limits.scanTime = -1
	h.give(said("Ann", "", "needle"))
	h.give(says("a", 1, 100)...)

	first := h.search(Query{Limit: 5}, access.Viewer, "", "needle")
	if len(first.Events) != 0 || !first.Unfinished || first.Before == 0 {
		t.Fatalf("the first page is %+v", first)
	}
	if next := h.search(Query{Limit: 5, Before: first.Before}, access.Viewer, "", "needle"); story(next.Events) != "needle" || next.Before != 0 {
		t.Errorf("the next page is %+v", next)
	}
	h.index()
	if whole := h.search(Query{Limit: 5}, access.Viewer, "", "needle"); story(whole.Events) != "needle" || whole.Unfinished {
		t.Errorf("with the index, the page is %+v", whole)
	}
}

func TestTheIndexStaysSmallAndGoesWithItsEvents(t *testing.T) {
	t.Parallel()
	h := newHost(t, openStore(t), "default")
	h.feed.limits.tail = 4
	for n := range int64(63) {
		h.give(says("a", 4*n+1, 4*n+4)...)
		h.index()
	}
	if segments, covered := h.scalar(`SELECT count(*) FROM search_segments`), h.scalar(`SELECT sum(events) FROM search_segments`); segments != 6 || covered != 252 {
		t.Errorf("%d segments cover %d events, want 6 and 252", segments, covered)
	}
	h.check(Prune(t.Context(), h.feed.db, time.Now().Add(time.Hour)))
	if left := h.scalar(`SELECT count(*) FROM search_terms`); left != 0 {
		t.Errorf("%d terms outlive their events", left)
	}
}

func TestTheIndexIsWithinTheStoresBound(t *testing.T) {
	t.Parallel()
	const maxBytes = 2 << 20
	db := openStore(t)
	h, bound := newHost(t, db, "default"), store.NewBound(db, maxBytes, Holders)
	h.give(said("Ann", "", "first words"))
	for round := range 40 {
		var prints []plugin.Event
		for n := range 200 {
			prints = append(prints, event(plugin.EventPrint, fmt.Sprintf(`{"plugin":"loud.smx","text":"%x"}`, sha256.Sum256(fmt.Append(nil, round, n)))))
		}
		h.give(prints...)
		h.index()
		h.check(bound.Keep(t.Context()))
		if size := fileSize(t, db); size > maxBytes {
			t.Fatalf("after round %d the file has %d bytes", round, size)
		}
	}
	if got := story(h.search(Query{Limit: 5}, access.Viewer, "ann", "").Events); got != "first words" || h.missing(Query{}) == "" {
		t.Errorf("the chat is %q, and missing is %q", got, h.missing(Query{}))
	}
}

func TestErrorsThatWereNotCapturedAreNotZero(t *testing.T) {
	t.Parallel()
	h := newHost(t, openStore(t), "default")
	h.check(h.SetCapturing(t.Context(), false))
	points, _, err := h.feed.Trend(t.Context(), time.Hour)
	h.check(err)
	if before, now := points[0].Errors, points[len(points)-1].Errors; before == nil || *before != 0 || now != nil {
		t.Errorf("an hour ago there were %v errors, and now %v; want 0 and no figure", before, now)
	}
}

func TestEachPauseInRecordingIsKept(t *testing.T) {
	t.Parallel()
	h := newHost(t, openStore(t), "default")
	for n, on := range []bool{false, false, true, false} {
		h.give(says("a", int64(n+1), int64(n+1))...)
		h.check(h.SetRecording(t.Context(), on))
	}
	pauses, err := h.restart().feed.RecordingPauses(t.Context(), time.Time{}, time.Time{})
	if err != nil || len(pauses) != 2 || pauses[0].AfterID != 1 || pauses[0].To.IsZero() || pauses[1].AfterID != 4 || !pauses[1].To.IsZero() {
		t.Errorf("the pauses are %+v, %v", pauses, err)
	}
}

// Whatever an event holds, each role finds it by any text that the role is shown.
func FuzzSearchFindsWhatIsShown(f *testing.F) {
	f.Add("İß\u0301 ﬁ", "see 10.0.0.1 or /srv/tf/x.cfg", uint8(1))
	f.Add("\xff<", "a\u0301\"%_", uint8(0))
	f.Fuzz(func(t *testing.T, name, text string, rank uint8) {
		e := Event{Action: "hooked", Payload: said(name, "BOT", text).Payload}
		role := roles[int(rank)%len(roles)]
		shown := testScreen.Payload(e, role)
		filter := Filter{Player: Named(shown["name"].(string)), Text: fold(shown["text"].(string)), Role: role, Screen: testScreen}
		if !filter.match(e) {
			t.Errorf("%+v does not match %s", filter, e.Payload)
		}
		d := &draft{screen: testScreen, lists: map[term]*placeList{}}
		d.add(e)
		for _, n := range needs(nil, filter) {
			if !slices.ContainsFunc(roles, func(r access.Role) bool { return role.Includes(r) && d.lists[n[0].seenBy(r)] != nil }) {
				t.Errorf("the index of %s lacks a term of %+v", e.Payload, filter)
			}
		}
	})
}

func FuzzStoredPlaces(f *testing.F) {
	f.Add([]byte{asSteps, 0, 200, 1, 3})
	f.Add([]byte{asBitmap, 1, 2, 3, 4, 5, 6, 7, 8})
	f.Fuzz(func(t *testing.T, stored []byte) {
		const places = 512
		decodeStretches(stored)
		set, again, list := make(bitmap, places/8), make(bitmap, places/8), placeList{}
		set.include(stored)
		for _, place := range slices.Sorted(set.backward(places, func(int) bool { return false })) {
			list.add(place)
		}
		if again.include(list.encode()); !slices.Equal(set, again) {
			t.Errorf("%v came back as %v", set, again)
		}
	})
}
