package errorlog

import "strings"

// A heading is one of SourceMod's messages that names a file or a plugin, and
// leaves the reason to the next lines of the log.
type heading struct {
	// marker is in the heading's text.
	marker string
	// reason starts the line that follows. Empty means that any line of SourceMod's can.
	reason string
	// more start the further lines that belong to it.
	more []string
}

var headings = []heading{
	{marker: "Fatal error encountered parsing translation file ", reason: "Error (line "},
	{marker: "Warning(s) encountered in translation file "},
	{marker: "Failed to parse language header file", reason: "Parse error ("},
	{marker: "Warning encountered parsing languages.cfg", reason: "Invalid language code "},
	{marker: "Parse error(s) detected in file ", reason: "(Line ", more: []string{"(Line "}},
	{marker: "Detected parse error(s) in file ", reason: "Line "},
	{marker: "Could not parse file ", reason: "Error on line "},
	{marker: "Error while parsing "},
	{marker: "Error parsing master gameconf file ", reason: "Error "},
	{marker: "Error parsing gameconfig file ", reason: "Error "},
	{marker: "Failure reading from plugins path", reason: "Platform returned error"},
	{marker: `" encountered error `, more: afterFailedCall},
	{marker: `" encountered unknown error `, more: afterFailedCall},
}

var afterFailedCall = []string{"Unable to call function ", "Debug mode is not enabled ", "To enable debug mode"}

func headingOf(text string) *heading {
	for i := range headings {
		if strings.Contains(text, headings[i].marker) {
			return &headings[i]
		}
	}
	return nil
}

// extendHeading adds a line that gives the reason for the record's heading.
func (r *record) extendHeading(body string) bool {
	text, fromCore := strings.CutPrefix(body, corePrefix)
	if !fromCore || begin(body).form != message {
		return false
	}
	belongs := r.lacksReason() && strings.HasPrefix(text, r.heading.reason)
	for _, prefix := range r.heading.more {
		belongs = belongs || strings.HasPrefix(text, prefix)
	}
	if belongs {
		r.addLine(text)
	}
	return belongs
}

func (r *record) lacksReason() bool { return r.form == headed && !strings.Contains(r.Message, "\n") }
