package schedules

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	"github.com/robfig/cron/v3"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Timetable is the times that a cron expression names in one time zone.
type Timetable struct {
	spec cron.SpecSchedule
	zone *time.Location
}

const cronAdvice = `give minute, hour, day of month, month and weekday (0 is Sunday), as in "30 4 * * *" for 04:30 every day`

// ParseTimetable reads a cron expression. An empty zone is this machine's.
func ParseTimetable(expression, zone string) (Timetable, error) {
	location, err := time.LoadLocation(cmp.Or(zone, "Local"))
	if err != nil {
		return Timetable{}, router.Errorf(router.BadRequest, "timezone: there is none named %q; give a name such as Europe/Berlin or UTC", zone)
	}
	if strings.Contains(expression, "TZ=") {
		return Timetable{}, router.Errorf(router.BadRequest, "cron: give the time zone as timezone")
	}
	parsed, err := cron.ParseStandard(withSundayAsZero(strings.Fields(expression)))
	if err != nil {
		return Timetable{}, router.Errorf(router.BadRequest, "cron: %w; %s", err, cronAdvice)
	}
	spec, namesTimes := parsed.(*cron.SpecSchedule)
	if !namesTimes {
		return Timetable{}, router.Errorf(router.BadRequest, `cron: @every is not taken; for every 15 minutes, write "*/15 * * * *"`)
	}
	t := Timetable{spec: *spec, zone: location}
	t.spec.Location = time.UTC
	// An empty list of minutes, such as ",", would be searched minute by minute for years.
	if spec.Minute == 0 || t.Next(time.Now()).IsZero() {
		return Timetable{}, router.Errorf(router.BadRequest, "cron: %q names a time that never comes", expression)
	}
	return t, nil
}

var endsAtSeven = regexp.MustCompile(`^(?:([0-7])-)?7(?:/([1-7]))?$`)

// withSundayAsZero joins the fields. A crontab may call Sunday 7, which the parser does not take.
func withSundayAsZero(fields []string) string {
	const weekday, sunday = 4, 7
	if len(fields) > weekday {
		var days []string
		for part := range strings.SplitSeq(fields[weekday], ",") {
			match := endsAtSeven.FindStringSubmatch(part)
			if match == nil {
				days = append(days, part)
				continue
			}
			first, _ := strconv.Atoi(cmp.Or(match[1], "7")) // the pattern allows only a digit
			step, _ := strconv.Atoi(cmp.Or(match[2], "1"))
			for day := first; day <= sunday; day += step {
				days = append(days, strconv.Itoa(day%sunday))
			}
		}
		fields[weekday] = strings.Join(days, ",")
	}
	return strings.Join(fields, " ")
}

// Next returns the first time after the given one, in the timetable's zone, or the zero time.
//
// Where the clocks go forward over a time, it comes as they do; where they go back
// over it, it comes once. A timetable that has every hour is an interval and not a
// time of day, so it goes on through the repeated hour too.
func (t Timetable) Next(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	isInterval := t.spec.Hour&everyHour == everyHour
	// Each turn searches from one moment on, for as long as the clocks are not changed.
	for from := after.Truncate(time.Second).In(t.zone); ; {
		start := clockReading(from)
		reading := t.spec.Next(start.Add(-time.Second))
		next := from.Add(reading.Sub(start))
		_, change := from.ZoneBounds()
		if !change.IsZero() && !change.After(from) { // as ZoneBounds may say on the last day of a leap year
			change = from.Add(time.Hour)
		}
		switch changes := !change.IsZero() && !next.Before(change); {
		case reading.IsZero():
			return time.Time{}
		case changes && !isInterval && reading.Before(clockReading(change)):
			return change
		case changes:
			from = change
		case !next.After(after), !isInterval && isRepeated(next):
			from = next.Add(time.Second)
		default:
			return next
		}
	}
}

// clockReading returns what the clocks show at a moment, as a time in UTC, where no hour is skipped or repeated.
func clockReading(at time.Time) time.Time {
	_, offset := at.Zone()
	return at.UTC().Add(time.Duration(offset) * time.Second)
}

// isRepeated reports whether the clocks showed the same before they were last put back.
func isRepeated(at time.Time) bool {
	change, _ := at.ZoneBounds()
	return !change.IsZero() && !clockReading(at).After(clockReading(change.Add(-time.Second)))
}
