package moment

import (
	"strings"
	"testing"
	"time"
)

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"1h30m", "0.5d", "99999999999999999999w", "2026-01-31T18:00:00+02:00", "2026-01-31", "-1h"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var read Time
		err := read.UnmarshalText([]byte(text))
		switch age, isAge := ParseAge(text); {
		case isAge && (err != nil || age < 0 || age > maxAge || read.At.After(time.Now())):
			t.Errorf("the age is %v, and the time %v (%v)", age, read.At, err)
		case !isAge && err == nil && !strings.HasPrefix(text, read.At.Format("2006")):
			t.Errorf("the time is %v", read.At)
		}
	})
}
