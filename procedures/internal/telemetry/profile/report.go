package profile

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A Report is what the engine's profiler, vprof, printed.
type Report struct {
	Frames  int
	Seconds float64
	// Scopes are costliest first, by TotalMs.
	Scopes []Scope
	// Whole is false if the text ended inside the table of scopes.
	Whole bool
}

// A Scope is a timed piece of code: a part of the engine, or a plugin's callback.
type Scope struct {
	Name    string
	Calls   int
	OwnMs   float64 // without the scopes inside it
	TotalMs float64
	PeakMs  float64 // the most of TotalMs in one frame
}

const (
	tableHeading = "-- Profile scopes sorted by"
	// nameColumns is where the report cuts a scope's name.
	nameColumns = 52
)

var (
	sampledLine = regexp.MustCompile(`(\d+) frames sampled for ([\d.]+) seconds`)
	// A row is a name, Calls, Calls/Frame, Time+Child, Pct, Time, Pct, Avg/Frame, Avg/Call, Avg-NoChild and Peak.
	scopeRow = regexp.MustCompile(`^\s*(\S.*?)\s+(\d+)\s+[\d.]+\s+([\d.]+)\s+[\d.]+%?\s+(-?[\d.]+)(?:\s+-?[\d.]+%?){4}\s+([\d.]+)\s*$`)
)

// parseReport reads the summary and the first table; the other tables repeat
// its rows in other orders. Frames is 0 if the text is no report.
func parseReport(text string) (report Report) {
	_, text, _ = strings.Cut(text, "BEGIN VPROF REPORT")
	if sampled := sampledLine.FindStringSubmatch(text); sampled != nil {
		report.Frames, report.Seconds = int(number(sampled[1])), number(sampled[2])
	}
	_, table, _ := strings.Cut(text, tableHeading)
	table, _, report.Whole = strings.Cut(table, tableHeading)
	report.Whole = report.Whole || strings.Contains(table, "END VPROF REPORT")
	for line := range strings.Lines(table) {
		if row := scopeRow.FindStringSubmatch(line); row != nil && strings.HasSuffix(line, "\n") {
			report.Scopes = append(report.Scopes, Scope{
				Name: row[1], Calls: int(number(row[2])), TotalMs: number(row[3]), OwnMs: max(0, number(row[4])), PeakMs: number(row[5]),
			})
		}
	}
	return report
}

func number(digits string) float64 {
	n, _ := strconv.ParseFloat(digits, 64) // the patterns match only digits and points
	// A garbled row must not give an infinity, which JSON cannot hold.
	return max(math.MinInt32, min(n, math.MaxInt32))
}
