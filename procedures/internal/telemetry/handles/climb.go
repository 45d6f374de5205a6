package handles

import "time"

// A count grows steadily once it has risen so often, by so much in all, without falling back.
const (
	steadyRises  = 5
	steadyGrowth = 1000
)

// A climb is how a count has grown since it last fell.
type climb struct {
	since, at   time.Time // of the first sample and the latest
	from, count int
	rises, idle int // how many samples showed a rise, and how many in a row have not
}

// with returns the climb after one more sample.
func (c climb) with(at time.Time, count int) climb {
	switch {
	case c.at.IsZero() || c.count-count > (c.count-c.from)/10: // a small dip is a player who left
		c = climb{since: at, from: count}
	case at.Sub(c.at) < SampleInterval/2: // a burst of calls to get_handles shows nothing steady
	case count > c.count:
		c.rises, c.idle = c.rises+1, 0
	default:
		c.idle++
	}
	c.at, c.count = at, count
	return c
}

func (c climb) isSteady() bool {
	return c.rises >= steadyRises && c.count-c.from >= steadyGrowth && c.idle < steadyRises
}
