package events

import (
	"context"
	"database/sql"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
)

const (
	// draftBatch keeps each read short, so that the journal can be emptied between two.
	draftBatch = 2000
	// termOverhead is about the memory that a term takes besides its places.
	termOverhead = 80
)

// A draft is a segment that is being made.
type draft struct {
	segment
	screen Screen
	lists  map[term]*placeList
	ids    stretches
	times  []int64 // the earliest in each block
	bytes  int
}

// draftSegment indexes a span from its start, as far as one segment holds.
func (f *Feed) draftSegment(ctx context.Context, screen Screen, within span) (*draft, error) {
	d := &draft{screen: screen, lists: map[term]*placeList{}}
	d.span, d.earliest = span{within.first, within.first - 1}, math.MaxInt64
	for {
		batch, err := f.query(ctx, `WHERE server = ? AND id > ? AND id <= ? ORDER BY id LIMIT ?`, f.server, d.last, within.last, draftBatch)
		if err != nil {
			return nil, err
		}
		for _, e := range batch {
			d.add(e)
			if d.filled = d.events >= f.limits.events || d.bytes >= f.limits.bytes; d.filled {
				return d, nil
			}
		}
		if len(batch) < draftBatch {
			return d, nil
		}
	}
}

func (d *draft) add(e Event) {
	at := e.At.UnixMilli()
	if d.events%blockPlaces == 0 {
		d.times = append(d.times, at)
	}
	block := &d.times[len(d.times)-1]
	*block, d.earliest, d.latest = min(*block, at), min(d.earliest, at), max(d.latest, at)
	d.ids.add(d.events, e.ID)
	d.note(actionTerm(e.Action))

	// What is hidden from a role goes under other terms, so that even the time of a search does not tell of it.
	payload := decode(e.Payload)
	whole := factsOf(e.Action, payload)
	open := factsOf(e.Action, d.screen.restrict(e.Action, payload, access.Viewer))
	d.noteFacts(open, access.Viewer)
	if hidden := whole.without(open); len(hidden.people)+len(hidden.texts) > 0 {
		d.noteFacts(factsOf(e.Action, d.screen.Payload(e, access.Moderator)).without(open), access.Moderator)
		d.noteFacts(hidden, access.Admin)
	}
	d.events, d.last = d.events+1, e.ID
}

func (d *draft) noteFacts(f facts, role access.Role) {
	rank := term(0).seenBy(role)
	for _, p := range f.people {
		if p.SteamID != 0 {
			d.note(accountTerm(p.SteamID) | rank)
		}
		for t := range runs(ofName, fold(p.Name), 1) {
			d.note(t | rank)
		}
	}
	for _, text := range f.texts {
		for t := range runs(ofText, fold(text), 1) {
			d.note(t | rank)
		}
	}
}

// note says that the event which is being added has a term.
func (d *draft) note(t term) {
	list := d.lists[t]
	if list == nil {
		list = &placeList{}
		d.lists[t] = list
		d.bytes += termOverhead
	}
	d.bytes += list.add(d.events)
}

// terms are in the order of their keys, which fills the store's pages.
func (d *draft) terms() []term {
	terms := slices.AppendSeq([]term{idsTerm, timesTerm}, maps.Keys(d.lists))
	slices.Sort(terms)
	return terms
}

func (d *draft) insert(ctx context.Context, tx *sql.Tx, terms []term) error {
	statement, err := tx.PrepareContext(ctx, `INSERT INTO search_terms VALUES (?, ?)`)
	if err != nil {
		return err
	}
	defer statement.Close()
	ctx = context.WithoutCancel(ctx) // as in Feed.insert
	for _, t := range terms {
		if _, err := statement.ExecContext(ctx, d.key(t), d.encode(t)); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) encode(t term) []byte {
	switch t {
	case idsTerm:
		return d.ids.encode()
	case timesTerm:
		stored, _ := binary.Append(nil, binary.LittleEndian, d.times) // it takes any []int64
		return stored
	}
	return d.lists[t].encode()
}

func (s segment) key(t term) int64 { return s.id<<termBits | int64(t) }
