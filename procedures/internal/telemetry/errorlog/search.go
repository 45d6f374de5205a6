package errorlog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
)

// MaxSearch is the most bytes of log that one Search reads.
const MaxSearch = 64 << 20

// Listing is the answer to a Filter, with all that it may lack.
type Listing struct {
	Groups     []Group   // oldest first
	Forgotten  int       // errors dropped because of MaxSites
	PassedOver int       // errors logged while capture was off
	Unread     int64     // bytes of log that wait for Backfill
	ReadAt     time.Time // when the last Read that finished began
	Fault      error     // why a log could not be read
	CutAt      string    // the log in which Search reached MaxSearch, reading from the newest back
}

// List returns the groups in memory that pass the filter, as of the last Read.
// They go back to [Tracker.Horizon] at least.
func (t *Tracker) List(filter Filter) Listing {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.list(filter)
}

func (t *Tracker) list(filter Filter) Listing {
	listing := t.status
	listing.Groups, listing.Forgotten = t.groups.list(filter), t.groups.forgotten
	return listing
}

// Search is List for any period: it reads from the logs what memory lacks. With
// filter.Until it reads all from them, since a group cannot be split. reported
// are the errors that no log holds, for the same part of the period.
func (t *Tracker) Search(ctx context.Context, filter Filter, reported []Report) Listing {
	t.mu.Lock()
	listing, listedFrom, horizon := t.list(filter), maps.Clone(t.listedFrom), t.horizon()
	t.mu.Unlock()
	if !filter.Until.IsZero() {
		listing, listedFrom = Listing{ReadAt: listing.ReadAt, Fault: listing.Fault}, nil
	} else if filter.Since.IsZero() {
		filter.Since = horizon
	}

	s := search{filter: filter, found: newGroups(), now: time.Now(), left: MaxSearch}
	for _, log := range slices.Backward(t.folder.lastSeen()) {
		end, listed := listedFrom[log.name]
		if !listed || end > log.size {
			end = log.size
		}
		// The game's clock may be up to a day ahead of ours.
		if end == 0 || !log.mayHold(filter.Since) || !filter.Until.IsZero() && log.day.After(filter.Until.AddDate(0, 0, 1)) {
			continue
		}
		listing.Fault = cmp.Or(listing.Fault, unlessMissing(s.read(ctx, t.folder.open(log), end)))
		if s.left < 0 {
			listing.CutAt = log.name
			break
		}
	}
	for _, r := range reported {
		s.add(r.Entry, r.Count)
	}
	if s.found.added == 0 {
		return listing
	}
	for _, group := range listing.Groups {
		s.found.merge(group)
	}
	listing.Groups, listing.Forgotten = s.found.list(Filter{}), listing.Forgotten+s.found.forgotten
	return listing
}

type search struct {
	filter Filter
	found  *groups
	now    time.Time
	left   int64 // of MaxSearch
}

// read takes in a log up to an offset, or as much of the end of that as is left to read.
func (s *search) read(ctx context.Context, f *logFile, end int64) (err error) {
	var from int64
	if !s.filter.Until.IsZero() && end > s.left {
		if end, err = f.offsetAfter(ctx, s.filter.Until); err != nil {
			return err
		}
	}
	if s.left -= end; s.left < 0 {
		if from, err = f.entryAfter(ctx, -s.left); err != nil {
			return err
		}
	}
	_, err = f.scan(ctx, from, end, nil, func(e Entry, _ int64) { s.add(e, 1) })
	return err
}

func (s *search) add(e Entry, count int) {
	if s.filter.selects(e.Plugin) && s.filter.covers(e.At) && !e.fromTest() {
		s.found.add(e, count, s.now)
	}
}

// offsetAfter returns an offset past which all entries are later than a time. It halves the log until a chunk is left.
func (f *logFile) offsetAfter(ctx context.Context, at time.Time) (int64, error) {
	low, high := int64(0), f.size
	for high-low > chunkSize {
		middle, err := f.entryAfter(ctx, (low+high)/2)
		if err != nil {
			return 0, err
		}
		later := true
		_, err = f.scan(ctx, middle, min(high, middle+maxMessage), nil, func(e Entry, _ int64) { later = later && e.At.After(at) })
		if err != nil {
			return 0, err
		}
		if later {
			high = middle
		} else {
			low = middle
		}
	}
	return high, nil
}
