package events

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"
	"sort"
)

// fewCandidates are quicker to check than to narrow down further.
const fewCandidates = 2

var errIndexDamaged = errors.New("the search index of events is damaged")

// lookUp checks the events of a segment that have all that the search needs.
func (s *search) lookUp(ctx context.Context, seg segment, within span) error {
	if seg.earliest > s.until {
		return nil
	}
	candidates, err := s.candidates(ctx, seg)
	if err != nil || candidates == nil {
		return err
	}
	var ids stretches
	if err := s.read(ctx, seg, idsTerm, idsTerm, func(stored []byte) { ids = decodeStretches(stored) }); err != nil {
		return err
	}
	if len(ids) == 0 || ids[0].place != 0 {
		return errIndexDamaged
	}
	var times []byte
	if seg.latest > s.until {
		if err := s.read(ctx, seg, timesTerm, timesTerm, func(stored []byte) { times = slices.Clone(stored) }); err != nil {
			return err
		}
	}
	tooLate := func(block int) bool {
		return block < len(times)/8 && int64(binary.LittleEndian.Uint64(times[block*8:])) > s.until
	}
	end := sort.Search(seg.events, func(place int) bool { return ids.idAt(place) > within.last })
	for place := range candidates.backward(end, tooLate) {
		id := ids.idAt(place)
		if id < within.first {
			break
		}
		if err := s.scan(ctx, span{id, id}); err != nil {
			return err
		}
	}
	return nil
}

// candidates returns the places that may have all that the search needs, or nil if none has.
func (s *search) candidates(ctx context.Context, seg segment) (bitmap, error) {
	if len(s.spare) < 2*bitmapSize(seg.events) {
		s.spare = make(bitmap, 2*bitmapSize(seg.events))
	}
	size := bitmapSize(seg.events)
	kept, next := s.spare[:size], s.spare[size:2*size]
	if len(s.needs) == 0 {
		copy(kept, slices.Repeat([]byte{0xFF}, size))
	}
	for i, n := range s.needs {
		found, err := s.placesOf(ctx, seg, n, next)
		if err != nil {
			return nil, err
		}
		var left int
		if found {
			if i == 0 {
				copy(kept, next)
			}
			left = kept.intersect(next)
		}
		if left <= fewCandidates {
			// What ruled out most here will likely do so in the next segment, so ask for it first.
			copy(s.needs[1:], s.needs[:i])
			if s.needs[0] = n; left == 0 {
				return nil, nil
			}
			break
		}
	}
	var unwanted need
	for _, id := range s.filter.except {
		unwanted = append(unwanted, accountTerm(id))
	}
	found, err := s.placesOf(ctx, seg, unwanted, next)
	if found {
		kept.combine(next, func(ours, theirs uint64) uint64 { return ours &^ theirs })
	}
	return kept, err
}

// placesOf sets into to the places where the searcher's role sees any of some terms, if there are any.
func (s *search) placesOf(ctx context.Context, seg segment, terms []term, into bitmap) (found bool, err error) {
	for _, t := range terms {
		err := s.read(ctx, seg, t, t.seenBy(s.filter.Role), func(stored []byte) {
			if found {
				into.include(stored)
			} else {
				into.load(stored)
			}
			found = true
		})
		if err != nil {
			return false, err
		}
	}
	return found, nil
}

// read passes on what a segment has stored under the terms from first to last.
func (s *search) read(ctx context.Context, seg segment, first, last term, use func(stored []byte)) error {
	rows, err := s.readTerms.QueryContext(ctx, seg.key(first), seg.key(last))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var stored sql.RawBytes // it lasts until the next row
		if err := rows.Scan(&stored); err != nil {
			return err
		}
		use(stored)
	}
	return rows.Err()
}
