package moment

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTimesAndAges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		now := time.Now()
		for text, want := range map[string]time.Time{
			"45s":                          now.Add(-45 * time.Second),
			"10m":                          now.Add(-10 * time.Minute),
			"2h":                           now.Add(-2 * time.Hour),
			"3d":                           now.Add(-72 * time.Hour),
			"1w":                           now.Add(-168 * time.Hour),
			"1d1.5h":                       now.Add(-25*time.Hour - 30*time.Minute),
			strings.Repeat("9", 400) + "d": now.Add(-maxAge),
			"2026-01-31T18:00:00.5+01:00":  time.Date(2026, 1, 31, 17, 0, 0, 5e8, time.UTC),
			"2026-01-31 18:00:00":          time.Date(2026, 1, 31, 18, 0, 0, 0, time.Local),
			"2026-01-31":                   time.Date(2026, 1, 31, 0, 0, 0, 0, time.Local),
		} {
			var got Time
			if err := got.UnmarshalText([]byte(text)); err != nil || !got.At.Equal(want) {
				t.Errorf("%s gave %v, %v; want %v", text, got.At, err, want)
			}
		}
	})
}

func TestWhatIsNeitherIsRefused(t *testing.T) {
	// 1M may mean a month, and 5ms holds 5m.
	for _, text := range []string{"", "10", "m", "-2h", "1M", "5ms", "2h ", "yesterday", "2026-13-01"} {
		if err := new(Time).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), "10m, 2h or 3d") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
