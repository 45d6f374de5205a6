package incidents

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// downAfter outlasts a map change, and the bridge plugin's reconnection after a reload.
	downAfter = 30 * time.Second
	// loadingDownAfter is for a game that is known to be loading a map, which it may have to download.
	loadingDownAfter = 3 * time.Minute
	// refusedDownAfter is for a closed RCON port, which a running game reopens at once.
	refusedDownAfter = 5 * time.Second
	// freezeAfter is the shortest wait for a frame that is an incident.
	freezeAfter = 10 * time.Second
	// unwatchedAfter is a time between two looks which shows that we were not running.
	unwatchedAfter = 6 * Interval
	// rounding is how far apart two tellings of one moment can be, since the game tells whole seconds.
	rounding = 2 * time.Second

	maxIncidents = 200
)

// A record is all that is remembered of one server. Its methods judge looks, and touch nothing else.
type record struct {
	// SeenAt is when the game last answered, and Run is the last run that it told of.
	SeenAt time.Time
	Run    run
	// Untold means that it told of none that last time, so Run may be long over.
	Untold bool
	// MissedAt is the first look since then that got no answer, and LookedAt is the latest look.
	MissedAt, LookedAt time.Time
	// WaitedAt is the first look that had to wait, answered or not, since the game last told of its runs.
	WaitedAt time.Time
	// Judged is the incident that may stand for the end of Run, if there is one yet.
	Judged    int64
	Incidents []Incident // oldest first
	// The last incidents whose start and end are in the event feed.
	ToldDown, ToldUp int64
}

func (r *record) latest() *Incident {
	if len(r.Incidents) == 0 {
		return nil
	}
	return &r.Incidents[len(r.Incidents)-1]
}

func (r *record) ongoing() *Incident {
	if latest := r.latest(); latest != nil && latest.Ongoing() {
		return latest
	}
	return nil
}

func (r *record) open(at time.Time) *Incident {
	id := int64(1)
	if latest := r.latest(); latest != nil {
		id = latest.ID + 1
	}
	r.Incidents = append(r.Incidents[max(0, len(r.Incidents)+1-maxIncidents):], Incident{ID: id, LastSeenAt: r.SeenAt, At: at, Run: r.Run})
	return r.latest()
}

// missed judges a look that got no answer. onDisk is Run as the bridge plugin's file has it, if that could be read.
func (r *record) missed(l look, onDisk run) {
	r.WaitedAt = cmp.Or(r.WaitedAt, l.waitedFrom)
	if r.Untold {
		onDisk = run{}
	}
	// A game that has never answered is not down, and one that hibernates answers no socket.
	asleep := l.contact == stalled && !slices.Contains([]phase{playing, loading, quit}, onDisk.Phase) || onDisk.Phase == hibernating && l.contact == absent
	if r.SeenAt.IsZero() || l.contact == blind || r.ongoing() == nil && (asleep || onDisk.Phase == unloaded && l.contact == absent) {
		r.MissedAt = time.Time{}
		return
	}
	if r.MissedAt.IsZero() || r.ongoing() == nil && l.at.Sub(r.LookedAt) > unwatchedAfter {
		r.MissedAt = l.at
	}
	incident := r.ongoing()
	if incident == nil {
		if l.at.Sub(r.MissedAt) < grace(l.contact, onDisk.Phase) {
			return
		}
		incident = r.open(r.MissedAt)
		r.Judged = cmp.Or(r.Judged, incident.ID)
		if r.Untold {
			incident.Run = run{}
		}
	}
	if onDisk.ID != "" {
		incident.Run.Phase, incident.Run.Map = onDisk.Phase, onDisk.Map
	}
	switch {
	case onDisk.Phase == quit || onDisk.ID != "" && l.contact == refused:
		incident.Kind, incident.Finding = onDisk.ending()
	case l.contact == refused:
		incident.Kind, incident.Finding = Unknown, "Nothing listened on the game's RCON port. How the game ended is not known."
	case l.contact == absent:
		incident.Kind, incident.Finding = Unknown, "The connection to the game was lost. Whether it ended or the network failed is not known."
	default:
		incident.Kind, incident.Finding = Unknown, "The game stopped answering. Whether it froze or the network failed is not known."
	}
}

func grace(c contact, p phase) time.Duration {
	switch {
	case c == refused || p == quit:
		return refusedDownAfter
	case p == loading && c != absent:
		return loadingDownAfter
	}
	return downAfter
}

// reached judges a look that the game answered.
func (r *record) reached(l look) {
	r.WaitedAt = cmp.Or(r.WaitedAt, l.waitedFrom)
	if len(l.runs) > 0 {
		if incident := r.ongoing(); incident != nil && incident.ID != r.Judged {
			incident.UpAt = l.at // of a run that had no bridge plugin
		}
		present := l.runs[len(l.runs)-1]
		if present.ID == r.Run.ID {
			r.sameRun(l)
		} else if r.Run.ID != "" {
			r.newRun(l)
		}
		r.Run, r.Judged, r.WaitedAt = present, 0, time.Time{}
	}
	if incident := r.ongoing(); incident != nil {
		incident.UpAt = l.at
	}
	r.SeenAt, r.MissedAt, r.Untold = l.at, time.Time{}, len(l.runs) == 0
}

// judged returns the incident that Judged names, or nil.
func (r *record) judged() *Incident {
	if n := slices.IndexFunc(r.Incidents, func(i Incident) bool { return i.ID == r.Judged }); n >= 0 {
		return &r.Incidents[n]
	}
	return nil
}

// showsFreeze reports whether the game tells of a new long wait for a frame, in which it kept us waiting
// too. A game that answers at once with no frames is idle.
func (r *record) showsFreeze(l look) bool {
	if l.stalledFor < freezeAfter || r.WaitedAt.IsZero() || r.WaitedAt.Sub(l.stalledUntil) > rounding {
		return false
	}
	latest := r.latest()
	return latest == nil || latest.Kind != Freeze || l.stalledUntil.Add(-l.stalledFor).Sub(latest.At) > rounding
}

// sameRun explains a silence that the game's process outlived.
func (r *record) sameRun(l look) {
	incident := r.judged()
	switch {
	case r.showsFreeze(l):
		from := l.stalledUntil.Add(-l.stalledFor)
		if incident == nil {
			incident = r.open(from)
		}
		incident.LastSeenAt, incident.At, incident.UpAt = within(from, time.Time{}, incident.LastSeenAt), from, l.stalledUntil
		incident.Kind, incident.Finding = Freeze, fmt.Sprintf("The game ran no frame for %v, and then went on.", l.stalledFor)
	case incident != nil && incident.Run.Phase == loading:
		incident.Kind, incident.Finding = Unknown, "The game did not answer for long while it loaded a map, and then went on."
	case incident != nil:
		incident.Kind, incident.Finding = Unreachable, "The game could not be reached, but its process lived on and reports no freeze."
	}
}

// newRun makes an incident of each run that has ended since the last look.
func (r *record) newRun(l look) {
	ended := l.runs[:len(l.runs)-1]
	if known := slices.IndexFunc(ended, func(e run) bool { return e.ID == r.Run.ID }); known >= 0 {
		ended = ended[known:]
	} else {
		later := slices.DeleteFunc(slices.Clone(ended), func(e run) bool { return e.StartedAt.Before(r.SeenAt) })
		ended = append([]run{{ID: r.Run.ID, StartedAt: r.Run.StartedAt, Map: r.Run.Map}}, later...)
	}
	for n, over := range ended {
		next := l.runs[len(l.runs)-len(ended)+n]
		// The game tells whole seconds, so take the latest moment that fits.
		back := within(next.StartedAt.Add(time.Second), r.SeenAt, l.at)
		var incident *Incident
		switch judged := r.judged(); {
		case n > 0:
			incident = r.open(back)
			incident.LastSeenAt = within(over.StartedAt, r.SeenAt, back)
		case judged != nil:
			incident = judged
		case r.MissedAt.IsZero():
			incident = r.open(back)
		default:
			incident = r.open(within(r.MissedAt, r.SeenAt, back))
		}
		if incident.Ongoing() {
			incident.UpAt = within(back, incident.At, l.at)
		}
		incident.Run, incident.Traces.ConsoleBytes = over, next.ConsoleBytes
		incident.Kind, incident.Finding = over.ending()
	}
}

func within(t, earliest, latest time.Time) time.Time {
	switch {
	case t.Before(earliest):
		return earliest
	case t.After(latest):
		return latest
	}
	return t
}
