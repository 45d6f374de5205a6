package errorlog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// SourceMod starts each line with "L ", the time, and a colon. LogTimeFormat in
// core.cfg can make that time any strftime format, and can change between two
// lines of one log. So a stamp is read by its shape, and where 01/02 could be
// either of two days, the day in the log's name decides.

// maxStamp is more than any format that tells a time needs.
const maxStamp = 80

// A stamp is the start of a log line, and the time that it tells.
type stamp struct {
	text string // up to and including its colon
	at   time.Time
	// guessed means that the text does not tell the time to the second, and at is the latest that fits.
	guessed bool
}

var stampPatterns = sync.OnceValue(func() (p struct{ clocked, tagged, dotted, word *regexp.Regexp }) {
	p.clocked = regexp.MustCompile(
		`^L (.{0,48}?)(\d{1,2}):(\d\d)(?::(\d\d))?(?: ?([AaPp])[Mm])?(?: ?([+-]\d{4}))?(.{0,32}?):(?: |$)`)
	// Without a clock, only SourceMod's own words after it tell a stamp from the second line of a message.
	p.tagged = regexp.MustCompile(`^L ([^:]{0,48}):( \[| SourceMod error session| Info \(map| Error log file)`)
	p.dotted = regexp.MustCompile(`^(.*?)(\d\d)[.h_-]?(\d\d)[.m_-]?(\d\d)s?$`)
	p.word = regexp.MustCompile(`\d+|[A-Za-z]+`)
	return p
})

// readStamp reads the start of a line from the log of a day. The day is zero for console output.
func readStamp(line string, day time.Time) (s stamp, ok bool) {
	if !strings.HasPrefix(line, "L ") {
		return stamp{}, false
	}
	start, patterns := line[:min(len(line), maxStamp+len(": SourceMod error session"))], stampPatterns()
	tagged := patterns.tagged.FindStringSubmatch(start)
	if m := patterns.clocked.FindStringSubmatch(start); m != nil && tagged == nil {
		s = timeOf(m[1]+" "+m[7], clock{hour: m[2], minute: m[3], second: m[4], half: m[5], zone: m[6]}, day)
		s.text = strings.TrimSuffix(m[0], " ")
		return s, true
	}
	if tagged == nil {
		return stamp{}, false
	}
	text := tagged[1]
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && len(text) == len("1700000000") {
		s.at = time.Unix(seconds, 0)
	} else if m := patterns.dotted.FindStringSubmatch(text); m != nil && len(datesIn(m[1])) > 0 {
		s = timeOf(m[1], clock{hour: m[2], minute: m[3], second: m[4]}, day)
	} else {
		s = timeOf(text, clock{}, day)
	}
	s.text = "L " + text + ":"
	return s, true
}

// A clock is the parts of a time of day as they were written. Any may be empty.
type clock struct{ hour, minute, second, half, zone string }

func timeOf(dateText string, c clock, day time.Time) stamp {
	date, sure := dateOf(dateText, day)
	part := func(text string, highest int) int {
		n, err := strconv.Atoi(text)
		if err != nil || n > highest {
			n, sure = highest, false
		}
		return n
	}
	hour, minute, second := part(c.hour, 23), part(c.minute, 59), part(c.second, 59)
	switch strings.ToLower(c.half) {
	case "a":
		hour %= 12
	case "p":
		hour = hour%12 + 12
	}
	zone := time.Local
	if offset, err := time.Parse("-0700", c.zone); err == nil {
		zone = offset.Location()
	}
	return stamp{at: time.Date(date.Year(), date.Month(), date.Day(), hour, minute, second, 0, zone), guessed: !sure}
}

// dateOf returns the day that a stamp means. One that tells none means the log's.
func dateOf(text string, day time.Time) (date time.Time, sure bool) {
	dates := datesIn(text)
	for _, date := range dates {
		// A line can be stamped just after the midnight at which its log was chosen.
		if date.Equal(day) || date.Equal(day.AddDate(0, 0, 1)) {
			return date, true
		}
	}
	if len(dates) == 0 {
		return day, !day.IsZero()
	}
	return dates[0], len(dates) == 1
}

// dateLayouts start with SourceMod's default order.
var dateLayouts = []string{
	"1 2 2006", "2 1 2006", "2006 1 2", "Jan 2 2006", "2 Jan 2006", "2006 Jan 2",
	"1 2 06", "2 1 06", "06 1 2", "Jan 2 06", "2 Jan 06", "20060102",
}

// datesIn returns each different day that text can be read as. Words other than months do not count.
func datesIn(text string) (dates []time.Time) {
	var words []string
	for _, word := range stampPatterns().word.FindAllString(text, -1) {
		if _, err := time.Parse("Jan", word[:min(len(word), 3)]); err == nil {
			words = append(words, word[:3])
		} else if word[0] <= '9' {
			words = append(words, word)
		}
	}
	for _, layout := range dateLayouts {
		date, err := time.ParseInLocation(layout, strings.Join(words, " "), time.Local)
		if err == nil && !slices.ContainsFunc(dates, date.Equal) {
			dates = append(dates, date)
		}
	}
	return dates
}
