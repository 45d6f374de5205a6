// Package moment reads a point in time as a caller writes it.
package moment

import (
	"regexp"
	"strconv"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Time is the type of every since and until. It takes an ISO 8601 time or date,
// which is local if it has no zone. It also takes an age such as 10m, 2h, 3d
// or 1h30m, because an agent has no clock.
type Time struct {
	// At is the zero time if the caller gave none.
	At time.Time

	isDate bool
}

// End is the time as an upper bound, which takes in the whole of a date.
func (t Time) End() time.Time {
	if t.isDate {
		return t.At.AddDate(0, 0, 1).Add(-time.Millisecond)
	}
	return t.At
}

var layouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly}

// UnmarshalText reads a time, or an age, which it counts back from now.
func (t *Time) UnmarshalText(text []byte) error {
	if age, ok := ParseAge(string(text)); ok {
		t.At = time.Now().Add(-age)
		return nil
	}
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, string(text), time.Local); err == nil {
			t.At, t.isDate = at, layout == time.DateOnly
			return nil
		}
	}
	return router.Errorf(router.BadRequest, "must be an ISO 8601 time such as 2026-01-31T18:00:00Z, or an age such as 10m, 2h or 3d")
}

var (
	wholeAge = regexp.MustCompile(`^(?:\d+(?:\.\d+)?[smhdw])+$`)
	agePart  = regexp.MustCompile(`([\d.]+)(.)`)
	units    = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}
)

// maxAge is older than any record, and keeps a huge age from overflowing.
const maxAge = 50 * 365 * 24 * time.Hour

// ParseAge reads an age. Unlike [time.ParseDuration] it knows days and weeks, and takes no sign.
func ParseAge(text string) (age time.Duration, ok bool) {
	if !wholeAge.MatchString(text) {
		return 0, false
	}
	var total float64
	for _, part := range agePart.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.ParseFloat(part[1], 64) // Too many digits give infinity.
		total += n * float64(units[part[2]])
	}
	return time.Duration(min(total, float64(maxAge))), true
}
