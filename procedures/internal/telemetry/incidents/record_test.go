package incidents

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestLooksAreJudged(t *testing.T) {
	start := time.Unix(1_800_000_000, 0)
	first := func(p phase) run { return run{ID: "a", StartedAt: start.Add(-time.Hour), Phase: p} }
	second := run{ID: "b", StartedAt: start.Add(25 * time.Second), Phase: playing}
	type step struct {
		look
		onDisk phase
		times  int
	}
	up := func(runs ...run) step { return step{look{runs: runs}, "", 1} }
	down := func(c contact, onDisk phase, times int) step { return step{look{contact: c}, onDisk, times} }
	on := up(first(playing))
	thawed := on
	thawed.stalledFor, thawed.stalledUntil = 44*time.Second, start.Add(49*time.Second)
	slow := func(s step) step { s.waitedFrom = start; return s }
	brief := on
	brief.stalledFor, brief.stalledUntil = 12*time.Second, start.Add(12*time.Second)

	for name, c := range map[string]struct {
		steps []step
		want  string
	}{
		"never seen":             {[]step{down(refused, "", 9)}, ""},
		"a map change":           {[]step{on, down(silent, "", 3), on}, ""},
		"a slow map change":      {[]step{on, down(silent, loading, 12), on}, ""},
		"hibernation":            {[]step{on, down(stalled, hibernating, 99), on}, ""},
		"perhaps hibernation":    {[]step{on, down(stalled, "", 99), on}, ""},
		"an unloaded bridge":     {[]step{on, down(absent, unloaded, 9), on}, ""},
		"a wrong password":       {[]step{on, down(blind, playing, 9)}, ""},
		"still silent":           {[]step{on, down(silent, playing, 4)}, "unknown…"},
		"a lost network":         {[]step{on, down(absent, "", 4), on}, "unreachable 40"},
		"a firewall":             {[]step{on, down(refused, playing, 2), on}, "unreachable 20"},
		"a freeze":               {[]step{on, down(silent, playing, 4), thawed}, "freeze 44"},
		"a freeze, RCON first":   {[]step{on, down(silent, playing, 4), up(), thawed}, "freeze 44"},
		"a freeze, no folder":    {[]step{on, down(stalled, "", 4), thawed}, "freeze 44"},
		"a freeze within a look": {[]step{on, slow(brief), slow(brief)}, "freeze 12"},
		"no frames, but answers": {[]step{on, brief, thawed}, ""},
		"still crashed":          {[]step{on, down(refused, playing, 2)}, "crash…"},
		"a crash, seen down":     {[]step{on, down(refused, "", 2), up(first(playing), second)}, "crash 16"},
		"RCON is back first":     {[]step{on, down(refused, "", 2), up(), up(first(quit), second)}, "restart 20"},
		"a quick restart":        {[]step{on, up(first(quit), second)}, "restart 0"},
		"a record that was lost": {[]step{on, up(second)}, "unknown 0"},
		"no bridge":              {[]step{up(), down(refused, "", 2), up()}, "unknown 20"},
		"an old record":          {[]step{on, up(), down(refused, quit, 2)}, "unknown…"},
	} {
		var r record
		now := start
		for _, s := range c.steps {
			for range s.times {
				s.at, now = now, now.Add(Interval)
				if s.contact != answered || !s.waitedFrom.IsZero() {
					s.waitedFrom = s.at
				}
				switch {
				case s.contact == answered:
					r.reached(s.look)
				case s.onDisk == "":
					r.missed(s.look, run{})
				default:
					r.missed(s.look, first(s.onDisk))
				}
				r.LookedAt = s.at
			}
		}
		var got []string
		for _, i := range r.Incidents {
			if i.Ongoing() {
				got = append(got, string(i.Kind)+"…")
			} else {
				got = append(got, fmt.Sprint(i.Kind, " ", i.DownSeconds()))
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
