package schedules

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestTimesAcrossChangesOfTheClocks(t *testing.T) {
	for _, tt := range []struct{ what, cron, zone, after, want string }{
		{"a skipped time comes as the clocks jump", "30 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "03-28 03:00+02, 03-29 02:30+02"},
		{"two skipped times come as one", "0,30 2 * * *", "America/New_York", "2027-03-14T00:00:00Z", "03-14 03:00-04, 03-15 02:00-04"},
		{"a repeated time comes once", "30 2 * * *", "Europe/Berlin", "2027-10-30T12:00:00Z", "10-31 02:30+02, 11-01 02:30+01"},
		{"an interval goes through the repeated hour", "30 * * * *", "Europe/Berlin", "2027-10-31T00:00:00Z", "10-31 02:30+02, 10-31 02:30+01, 10-31 03:30+01"},
		{"an interval gains no run from a skipped hour", "30 * * * *", "Europe/Berlin", "2027-03-28T00:00:00Z", "03-28 01:30+01, 03-28 03:30+02"},
		{"a midnight that is skipped", "@daily", "America/Santiago", "2027-09-04T12:00:00Z", "09-05 01:00-03, 09-06 00:00-03"},
		{"the end of a leap year", "0 4 1 7 *", "Europe/Berlin", "2040-12-31T12:00:00Z", "07-01 04:00+02"},
		{"a leap day", "0 0 29 feb *", "UTC", "2027-01-01T00:00:00Z", "02-29 00:00+00"},
		{"Sunday as 7", "0 4 * * 7", "UTC", "2027-01-01T11:00:00Z", "01-03 04:00+00, 01-10 04:00+00"},
		{"a range up to Sunday", "0 4 * * 2,6-7", "UTC", "2027-01-01T11:00:00Z", "01-02 04:00+00, 01-03 04:00+00, 01-05 04:00+00"},
		{"steps that pass over Sunday", "0 4 * * 2-7/2", "UTC", "2027-01-01T11:00:00Z", "01-02 04:00+00, 01-05 04:00+00"},
		{"weekdays by name", " 0 20 * * FRI,sun ", "Asia/Tokyo", "2027-01-01T11:00:00Z", "01-03 20:00+09, 01-08 20:00+09"},
	} {
		timetable, err := ParseTimetable(tt.cron, tt.zone)
		if err != nil {
			t.Fatalf("%s: %v", tt.what, err)
		}
		at, _ := time.Parse(time.RFC3339, tt.after)
		var got []string
		for range strings.SplitSeq(tt.want, ", ") {
			at = timetable.Next(at)
			got = append(got, at.Format("01-02 15:04-07"))
		}
		if strings.Join(got, ", ") != tt.want {
			t.Errorf("%s: got %q, want %s", tt.what, got, tt.want)
		}
	}
}

func TestADailyTimeComesOnceOnEveryDayOfAYear(t *testing.T) {
	zones := []string{"Europe/Berlin", "Europe/Dublin", "America/New_York", "America/Havana", "Australia/Lord_Howe", "Africa/Casablanca", "Asia/Kathmandu"}
	rapid.Check(t, func(t *rapid.T) {
		clock := time.Date(0, 1, 1, rapid.IntRange(0, 4).Draw(t, "hour"), rapid.IntRange(0, 59).Draw(t, "minute"), 0, 0, time.UTC)
		timetable, err := ParseTimetable(clock.Format("4 15 * * *"), rapid.SampledFrom(zones).Draw(t, "zone"))
		if err != nil {
			t.Fatal(err)
		}
		year := rapid.IntRange(2027, 2044).Draw(t, "year")
		at := time.Date(year, 1, 1, 0, 0, -1, 0, timetable.zone)
		for day := 1; day <= 365; day++ {
			at = timetable.Next(at)
			change, _ := at.ZoneBounds()
			if at.YearDay() != day || at.Format("15:04") != clock.Format("15:04") && !at.Equal(change) {
				t.Fatalf("run %d is at %v", day, at)
			}
		}
	})
}

func TestTimesThatAreRefused(t *testing.T) {
	for _, tt := range []struct{ cron, zone, want string }{
		{"0 0 30 2 *", "", "never comes"},
		{"0 0 31 4,6 *", "Europe/Berlin", "never comes"},
		{", * * * *", "", "never comes"},
		{"0 4 * *", "", "give minute, hour"},
		{"0 0 4 * * *", "", "give minute, hour"},
		{"61 * * * *", "", "above maximum"},
		{"0 4 * * 8", "", "0 is Sunday"},
		{"*/0 * * * *", "", "step"},
		{"@every 1s", "", "*/15"},
		{"TZ=UTC", "", "as timezone"},
		{"0 4 * * *", "Berlin", "such as Europe/Berlin"},
		{"0 4 * * *", "../../etc/passwd", "such as Europe/Berlin"},
	} {
		if _, err := ParseTimetable(tt.cron, tt.zone); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%q in %q gave %v, want %q", tt.cron, tt.zone, err, tt.want)
		}
	}
}
