package errorlog

import "strings"

// ParseConsole separates the exceptions in console output from everything else
// that was printed. Other log lines stay in the output, because the console
// shows LogError and LogMessage alike.
func ParseConsole(text string) (exceptions []Entry, output string) {
	var (
		p    parser
		rest strings.Builder
	)
	finish := func() {
		if p.open.form == exception {
			exceptions = append(exceptions, p.open.detached())
		}
		p.open = record{}
	}
	for line := range strings.Lines(text) {
		body, stamped := p.unstamp(line)
		if !stamped {
			rest.WriteString(line)
			continue
		}
		if p.open.form == exception && p.open.extendException(body) {
			continue
		}
		finish()
		if next := begin(body); next.form == exception {
			p.open, p.open.At = next, p.stamp.at
		} else if !isSessionLine(body) {
			rest.WriteString(line)
		}
	}
	finish()
	return exceptions, rest.String()
}
