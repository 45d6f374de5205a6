package events

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
)

// A place is where an event stands in its segment, from 0. A set of places is
// stored as steps, each the distance from the place before, or as a bitmap where
// that is smaller. Its first byte says which.
const (
	asSteps = iota
	asBitmap
)

// A placeList collects a set of places, in rising order.
type placeList struct {
	steps []byte
	end   int // one more than the last place
}

// add returns by how many bytes the list grew.
func (l *placeList) add(place int) int {
	if place < l.end {
		return 0
	}
	before := len(l.steps)
	l.steps, l.end = binary.AppendUvarint(l.steps, uint64(place-l.end)), place+1
	return len(l.steps) - before
}

func (l *placeList) encode() []byte {
	stored := append([]byte{asSteps}, l.steps...)
	// A bitmap is so much quicker to read that it may be somewhat larger.
	if dense := bitmapSize(l.end); dense < 2*len(l.steps) {
		set := make(bitmap, dense)
		set.include(stored)
		return append([]byte{asBitmap}, set...)
	}
	return stored
}

// A bitmap is a set of places. Its length is a multiple of 8.
type bitmap []byte

func bitmapSize(places int) int { return (places + 63) / 64 * 8 }

// include adds a stored set.
func (b bitmap) include(stored []byte) {
	if len(stored) > 0 && stored[0] == asBitmap {
		b.combine(stored[1:], func(ours, theirs uint64) uint64 { return ours | theirs })
		return
	}
	for at, place := 1, uint64(0); at < len(stored); place++ {
		step, size := uint64(stored[at]), 1
		if step >= 0x80 { // most steps of a long list are one byte
			step, size = binary.Uvarint(stored[at:])
		}
		if at, place = at+size, place+step; size <= 0 || place/8 >= uint64(len(b)) {
			return
		}
		b[place/8] |= 1 << (place % 8)
	}
}

// load makes b a stored set.
func (b bitmap) load(stored []byte) {
	if len(stored) > 0 && stored[0] == asBitmap {
		clear(b[copy(b, stored[1:]):])
		return
	}
	clear(b)
	b.include(stored)
}

// intersect keeps the places that other has too, and returns how many those are.
// A search spends most of its time here, so it is a loop of its own.
func (b bitmap) intersect(other bitmap) (count int) {
	for ; len(b) >= 8 && len(other) >= 8; b, other = b[8:], other[8:] {
		word := binary.LittleEndian.Uint64(b) & binary.LittleEndian.Uint64(other)
		binary.LittleEndian.PutUint64(b, word)
		count += bits.OnesCount64(word)
	}
	return count
}

// combine changes b word by word, as far as other goes.
func (b bitmap) combine(other bitmap, change func(ours, theirs uint64) uint64) {
	for at := 0; at+8 <= min(len(b), len(other)); at += 8 {
		word := change(binary.LittleEndian.Uint64(b[at:]), binary.LittleEndian.Uint64(other[at:]))
		binary.LittleEndian.PutUint64(b[at:], word)
	}
}

// backward yields the places below end, from the highest. It passes over each block that skip names.
func (b bitmap) backward(end int, skip func(block int) bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		for block := bitmapSize(end)/8 - 1; block >= 0; block-- {
			word := binary.LittleEndian.Uint64(b[block*8:])
			if word == 0 || skip(block) {
				continue
			}
			for word != 0 {
				bit := bits.Len64(word) - 1
				word &^= 1 << bit
				if place := block*blockPlaces + bit; place < end && !yield(place) {
					return
				}
			}
		}
	}
}

// blockPlaces is how many places share a word of a bitmap, and a note of their earliest time.
const blockPlaces = 64

// A stretch is events whose ids follow one another, from the one at a place.
type stretch struct {
	place int
	id    int64
}

// stretches give each place of a segment its id. Most segments have one.
type stretches []stretch

func (s *stretches) add(place int, id int64) {
	if len(*s) == 0 || s.idAt(place) != id {
		*s = append(*s, stretch{place, id})
	}
}

func (s stretches) idAt(place int) int64 {
	i, found := slices.BinarySearchFunc(s, place, func(x stretch, place int) int { return cmp.Compare(x.place, place) })
	if !found {
		i--
	}
	return s[i].id + int64(place-s[i].place)
}

func (s stretches) encode() (stored []byte) {
	var last stretch
	for _, next := range s {
		stored = binary.AppendUvarint(binary.AppendUvarint(stored, uint64(next.place-last.place)), uint64(next.id-last.id))
		last = next
	}
	return stored
}

func decodeStretches(stored []byte) (s stretches) {
	var last stretch
	for {
		places, n := binary.Uvarint(stored)
		ids, m := binary.Uvarint(stored[max(n, 0):])
		if n <= 0 || m <= 0 {
			return s
		}
		last, stored = stretch{last.place + int(places), last.id + int64(ids)}, stored[n+m:]
		s = append(s, last)
	}
}
