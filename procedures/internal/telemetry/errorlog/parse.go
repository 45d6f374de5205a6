package errorlog

import (
	"iter"
	"strings"
	"time"
)

const (
	corePrefix  = "[SM] "
	stackHeader = "[SM] Call stack trace:"
	leakEnd     = "-- Approximately "
)

// form is what an entry is, which decides the lines that may continue it.
type form int

const (
	none      form = iota // between entries
	message               // written at once; lines without a stamp continue it
	exception             // a message, the plugin to blame, then a stack
	headed                // a heading, then its reason
	leak                  // a table of handles
)

// record is an entry with its place in the text.
type record struct {
	Entry
	form    form
	start   int
	heading *heading // of the form headed
}

// parser turns log lines into records. Its records point into the text.
type parser struct {
	day   time.Time // of the log
	stamp stamp     // the last one seen; reading it again would cost more than the rest of a line
	open  record
}

// records yields the entries in text, and leaves p as it is. Lines before the first stamp get the time of p's.
func (p *parser) records(text string) iter.Seq[record] {
	return func(yield func(record) bool) {
		p := *p
		offset := 0
		for line := range strings.Lines(text) {
			if done := p.feed(line, offset); done.form != none && !yield(done) {
				return
			}
			offset += len(line)
		}
		if p.open.form != none {
			yield(p.open)
		}
	}
}

// feed takes one line and returns the record that it closes, if any.
func (p *parser) feed(line string, offset int) (done record) {
	body, stamped := p.unstamp(line)
	if body == "" || p.open.extend(body, stamped) {
		return record{}
	}
	done, p.open = p.open, begin(body)
	p.open.At, p.open.TimeGuessed, p.open.start = p.stamp.at, p.stamp.guessed, offset
	return done
}

// unstamp returns a line's text without its time, which it remembers.
func (p *parser) unstamp(line string) (body string, stamped bool) {
	line = strings.TrimRight(strings.TrimPrefix(line, "\uFEFF"), " \t\r\n")
	body, same := strings.CutPrefix(line, p.stamp.text)
	if !same || p.stamp.text == "" || body != "" && body[0] != ' ' {
		next, ok := readStamp(line, p.day)
		if !ok {
			return line, false
		}
		p.stamp, body = next, line[len(next.text):]
	}
	return strings.TrimPrefix(body, " "), true
}

func begin(body string) record {
	if isSessionLine(body) {
		return record{}
	}
	text, fromCore := strings.CutPrefix(body, corePrefix)
	if !fromCore {
		return record{form: message, Entry: loggedByPlugin(body)}
	}
	if thrown, ok := strings.CutPrefix(text, "Exception reported:"); ok {
		return record{form: exception, Entry: Entry{Message: strings.TrimPrefix(thrown, " ")}}
	}
	if strings.HasPrefix(text, "Stack trace requested:") {
		return record{form: exception, Entry: Entry{Message: text}}
	}
	entry := Entry{Message: text, Plugin: pluginNamedIn(text)}
	if strings.HasPrefix(text, "MEMORY LEAK DETECTED") {
		return record{form: leak, Entry: entry}
	}
	if h := headingOf(text); h != nil {
		return record{form: headed, Entry: entry, heading: h}
	}
	return record{form: message, Entry: entry}
}

func isSessionLine(body string) bool {
	return body == "SourceMod error session started" || body == "Error log file session closed." ||
		strings.HasPrefix(body, `Info (map "`)
}

// loggedByPlugin reads LogError's "[name.smx] text". Anything else is a plain message.
func loggedByPlugin(body string) Entry {
	if name, text, ok := strings.Cut(body+" ", ".smx] "); ok && isOneTag(name) {
		return Entry{Plugin: slashed(name[1:]) + ".smx", Message: strings.TrimSuffix(text, " ")}
	}
	if strings.HasPrefix(body, noConfigStart) {
		return Entry{Message: body, Plugin: pluginNamedIn(body)}
	}
	return Entry{Message: body}
}

// isOneTag tells "[[TF2] Hats" from "[CLIENTPREFS] see [a", whose first tag has ended.
func isOneTag(text string) bool {
	depth := 0
	for i, c := range []byte(text) {
		switch {
		case c == '[':
			depth++
		case c == ']' && depth > 1:
			depth--
		case depth == 0 || strings.HasPrefix(text[i:], "] "):
			return false
		}
	}
	return depth > 0
}

const noConfigStart = "Failed to auto generate config for "

// unquotedNameStarts open the sentences that go on with a plugin's file, which may hold spaces, without quotes.
var unquotedNameStarts = []string{"Warning: plugin ", noConfigStart}

// pluginNamedIn finds the first plugin file in one of SourceMod's own sentences.
func pluginNamedIn(text string) string {
	before, after, ok := strings.Cut(text, ".smx")
	if !ok {
		return ""
	}
	for _, start := range unquotedNameStarts {
		if name, ok := strings.CutPrefix(before, start); ok {
			return slashed(name) + ".smx"
		}
	}
	opening := byte(' ')
	if strings.HasPrefix(after, `"`) {
		opening = '"'
	}
	return slashed(before[strings.LastIndexByte(before, opening)+1:]) + ".smx"
}

// extend adds a line to the record if it belongs there.
func (r *record) extend(body string, stamped bool) bool {
	switch {
	case r.form == exception && stamped:
		return r.extendException(body)
	case r.form == headed && stamped:
		return r.extendHeading(body)
	case r.form == leak:
		return stamped && r.extendLeak(body)
	case r.form == none, stamped, r.Stack != nil:
		return false
	}
	r.addLine(body)
	return true
}

func (r *record) addLine(text string) {
	if len(r.Message) <= maxMessage {
		r.Message += "\n" + text
	}
}

func (r *record) extendException(body string) bool {
	if frame, ok := cutFrame(body); ok {
		r.addFrame(frame)
		return true
	}
	if blamed, ok := cutBlame(body); ok && r.Plugin == "" {
		plugin, _, _ := strings.Cut(blamed, "::")
		r.Plugin = slashed(plugin)
		return true
	}
	return body == stackHeader
}

func cutBlame(body string) (string, bool) {
	if plugin, ok := strings.CutPrefix(body, "[SM] Blaming: "); ok {
		return plugin, true
	}
	return strings.CutPrefix(body, "[SM] Called from: ")
}

func cutFrame(body string) (string, bool) {
	frame, ok := strings.CutPrefix(body, "[SM]   ")
	return frame, ok && strings.HasPrefix(frame, "[")
}

// addFrame adds to the stack. The innermost line of script is where the error happened.
func (r *record) addFrame(text string) {
	r.Stack = append(r.Stack, text)
	if r.File != "" {
		return
	}
	f, call, scripted := readFrame(text)
	if r.File, r.Line = f.file, f.line; !scripted && len(r.Stack) == 1 {
		r.Native = call
	}
}

var leakDetails = []string{"Unloading plugin to free ", "Type\t", "Oldest Living Handle: ", "Newest Living Handle: ", leakEnd}

func (r *record) extendLeak(body string) bool {
	text := strings.TrimPrefix(body, corePrefix)
	for _, prefix := range leakDetails {
		if strings.HasPrefix(text, prefix) {
			r.addLine(strings.Join(strings.Fields(text), " "))
			return true
		}
	}
	return strings.HasPrefix(text, "----") || strings.HasPrefix(text, "Contact the author")
}

// skipFragment returns the length of the lines that open text and only
// continue an exception, as happens where reading starts inside one.
func skipFragment(text string) (skipped int) {
	var p parser
	for line := range strings.Lines(text) {
		body, _ := p.unstamp(line)
		if earlier := (record{}); !earlier.extendException(body) {
			break
		}
		skipped += len(line)
	}
	return skipped
}
