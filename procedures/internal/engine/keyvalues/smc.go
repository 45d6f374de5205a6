package keyvalues

import (
	"cmp"
	"fmt"
	"strings"
)

// maxLineBytes is what SMC's buffer holds of a line, with its ending.
const maxLineBytes = 4095

const (
	spaces = " \t\r\n\v\f"

	tooManyWords = "a line may hold one key and one value; look for a stray or missing quote, or a key before it with no value"
	openQuote    = "a quote is not closed"
	neverClosed  = "the section that starts here is never closed with }"
	strayBrace   = "this } closes no section"
	nameless     = "a { must follow exactly one name"
	valueless    = "a key has no value"
	sectionless  = "a key and its value are outside every section"
)

type word struct {
	text   string
	quoted bool
	line   int
	at     Span
}

// An smcParser follows SourceMod's parser, which ends a pair at the end of a line.
type smcParser struct {
	line      int
	lineEnd   int // the offset at which the line ends
	inComment bool
	waiting   []word // a section's name or a key, and then perhaps a value
	open      []int  // the line of each open section
	phrases   *phrases
	tree      tree
	tolerated *Fault
}

// parseSMC also checks the text as a phrase file, unless phrases is nil.
func parseSMC(text string, phrases *phrases) *Fault {
	return (&smcParser{phrases: phrases}).parse(text)
}

func (p *smcParser) parse(text string) *Fault {
	for line := range strings.Lines(text) {
		p.line, p.lineEnd = p.line+1, p.lineEnd+len(line)
		if reason := p.readLine(line); reason != "" {
			return &Fault{Line: p.line, Reason: reason + p.earlierFault()}
		}
	}
	switch {
	case len(p.open) > 0:
		return &Fault{Line: p.open[len(p.open)-1], Reason: neverClosed + p.earlierFault()}
	case len(p.waiting) > 0:
		return &Fault{Line: p.waiting[0].line, Reason: "there is text after the last section" + p.earlierFault()}
	}
	return p.tolerated
}

func (p *smcParser) earlierFault() string {
	if p.tolerated == nil {
		return ""
	}
	return fmt.Sprintf(" (on line %d, %s)", p.tolerated.Line, p.tolerated.Reason)
}

func (p *smcParser) tolerate(reason string) {
	if reason != "" {
		p.tolerated = cmp.Or(p.tolerated, &Fault{p.line, reason, true})
	}
}

// readLine returns why the parser stops at this line, if it does. So do the methods that it calls.
func (p *smcParser) readLine(rest string) (fault string) {
	if len(rest) > maxLineBytes {
		return fmt.Sprintf("the line is longer than %d bytes", maxLineBytes)
	}
	for fault == "" {
		if p.inComment {
			var closed bool
			_, rest, closed = strings.Cut(rest, "*/")
			p.inComment = !closed
		}
		switch rest = strings.TrimLeft(rest, spaces); {
		case rest == "", rest[0] == ';', strings.HasPrefix(rest, "//"):
			return p.endPair()
		case strings.HasPrefix(rest, "/*"):
			p.inComment, rest = true, rest[1:] // its star may also close it
		case rest[0] == '/':
			rest = rest[1:]
		case rest[0] == '{':
			fault, rest = p.openSection(p.offsetOf(rest)), rest[1:]
		case rest[0] == '}':
			fault, rest = p.closeSection(p.offsetOf(rest)), rest[1:]
		case len(p.waiting) == 2:
			return tooManyWords
		case rest[0] == '"':
			rest = p.readQuoted(rest[1:])
		default:
			rest, fault = p.readBare(rest)
		}
	}
	return fault
}

// offsetOf returns where the rest of the line starts in the file.
func (p *smcParser) offsetOf(rest string) int { return p.lineEnd - len(rest) }

// readQuoted takes a quote after any backslash for an escaped one, even after two.
func (p *smcParser) readQuoted(text string) (rest string) {
	start := p.offsetOf(text) - len(`"`)
	for i := range len(text) {
		if text[i] == '"' && (i == 0 || text[i-1] != '\\') {
			p.waiting = append(p.waiting, word{text[:i], true, p.line, Span{start, p.offsetOf(text[i+1:])}})
			return text[i+1:]
		}
	}
	p.waiting = append(p.waiting, word{`"` + text, false, p.line, Span{start, p.lineEnd}})
	p.tolerate(openQuote)
	return ""
}

// readBare reads a word with no quotes. As the value of a quoted key it may hold spaces.
func (p *smcParser) readBare(text string) (rest, fault string) {
	end := 0
	for ; end < len(text) && !endsBareWord(text[end:]); end++ {
		if !strings.ContainsAny(text[end:end+1], spaces) {
			continue
		}
		if len(p.waiting) == 0 {
			break
		}
		if !p.waiting[0].quoted {
			return "", "the key and its value need quotes"
		}
	}
	start := p.offsetOf(text)
	p.waiting = append(p.waiting, word{text[:end], false, p.line, Span{start, start + len(strings.TrimRight(text[:end], spaces))}})
	if strings.HasPrefix(text[end:], "}") { // only such a value may share its line with the brace
		fault = p.endPair()
	}
	return text[end:], fault
}

func endsBareWord(rest string) bool {
	return strings.ContainsAny(rest[:1], "\n\";{}") || strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*")
}

func (p *smcParser) endPair() (fault string) {
	switch {
	case len(p.waiting) < 2:
		return ""
	case len(p.open) == 0:
		return sectionless
	case p.phrases != nil:
		p.tolerate(p.phrases.pair(p.waiting[0].text, p.waiting[1].text))
	}
	p.tree.pair(p.waiting[0], p.waiting[1])
	p.waiting = p.waiting[:0]
	return ""
}

func (p *smcParser) openSection(brace int) (fault string) {
	if len(p.waiting) != 1 {
		return nameless
	}
	name := p.waiting[0].text
	p.tree.enter(p.waiting[0], brace)
	p.open, p.waiting = append(p.open, p.line), p.waiting[:0]
	if p.phrases == nil {
		return ""
	}
	fault, tolerated := p.phrases.enter(name)
	p.tolerate(tolerated)
	return fault
}

func (p *smcParser) closeSection(brace int) (fault string) {
	switch {
	case len(p.waiting) == 2:
		return "a } must not share its line with a key and value"
	case len(p.waiting) == 1:
		return fmt.Sprintf("the key on line %d has no value", p.waiting[0].line)
	case len(p.open) == 0:
		return strayBrace
	case p.phrases != nil:
		p.phrases.leave()
	}
	p.tree.leave(brace)
	p.open = p.open[:len(p.open)-1]
	return ""
}
