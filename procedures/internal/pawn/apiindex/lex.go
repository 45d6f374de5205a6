package apiindex

import (
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

// A token is a word, a literal, one punctuation mark or a whole directive.
type token struct {
	text        string
	line        int
	firstOnLine bool
	afterSpace  bool
	doc         string // the comment right above
	remark      string // the comment after it on its line
}

func (t token) isDirective() bool { return t.firstOnLine && strings.HasPrefix(t.text, "#") }

func (t token) isWord() bool { return t.text != "" && isWordByte(t.text[0]) }

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

type lexer struct {
	rest    string
	next    token // what is known so far of the coming token
	docEnds int   // the last line of next.doc
	tokens  []token
}

// lex reuses the memory of spare.
func lex(source string, spare []token) []token {
	l := lexer{tokens: spare[:0], rest: strings.TrimPrefix(source, "\uFEFF"), next: token{line: 1, firstOnLine: true}}
	for l.rest != "" {
		switch c := l.rest[0]; {
		case c == '\n':
			l.next.line++
			l.next.firstOnLine = true
			fallthrough
		case c <= ' ':
			l.rest, l.next.afterSpace = l.rest[1:], true
		case strings.HasPrefix(l.rest, "//"), strings.HasPrefix(l.rest, "/*"):
			l.comment()
		case c == '#' && l.next.firstOnLine:
			l.emit(directiveLength(l.rest))
		default:
			l.emit(tokenLength(l.rest))
		}
	}
	return l.tokens
}

func (l *lexer) take(n int) string {
	text := l.rest[:n]
	l.rest = l.rest[n:]
	l.next.line += strings.Count(text, "\n")
	return text
}

func (l *lexer) emit(n int) {
	t := l.next
	if t.line > l.docEnds+1 {
		t.doc = ""
	}
	t.text = l.take(n)
	l.tokens = append(l.tokens, t)
	l.next = token{line: l.next.line}
}

func (l *lexer) comment() {
	starts, isLine := l.next.line, l.rest[1] == '/'
	length := lengthUntil(l.rest, 2, "\n")
	if !isLine {
		length = min(lengthUntil(l.rest, 2, "*/")+2, len(l.rest))
	}
	text := l.take(length)
	l.next.afterSpace = true
	switch {
	case !l.next.firstOnLine:
		l.tokens[len(l.tokens)-1].remark = text
		return
	case isLine && starts == l.docEnds+1 && strings.HasPrefix(l.next.doc, "//") && len(l.next.doc) < maxDocBytes:
		l.next.doc += "\n" + text
	default:
		l.next.doc = text
	}
	l.docEnds = l.next.line
}

// lengthUntil returns where end next occurs in text at or after from, or the length of text.
func lengthUntil(text string, from int, end string) int {
	if n := strings.Index(text[from:], end); n >= 0 {
		return from + n
	}
	return len(text)
}

func tokenLength(text string) int {
	n := 1
	switch first := text[0]; {
	case isWordByte(first):
		for n < len(text) && isWordByte(text[n]) {
			n++
		}
	case first == '"' || first == '\'':
		for ; n < len(text) && text[n] != '\n'; n++ {
			if text[n] == first {
				return n + 1
			}
			if text[n] == '\\' {
				n++
			}
		}
	}
	return min(n, len(text))
}

// directiveLength follows continued lines, and stops before a comment.
func directiveLength(text string) int {
	n := 0
	for n < len(text) && !strings.HasPrefix(text[n:], "//") && !strings.HasPrefix(text[n:], "/*") {
		if text[n] == '\n' && !strings.HasSuffix(strings.TrimSuffix(text[:n], "\r"), `\`) {
			break
		}
		n += tokenLength(text[n:])
	}
	return n
}

// prose strips a comment of its marks and its padding.
func prose(comment string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSuffix(comment, "*/")) {
		line = strings.TrimPrefix(strings.TrimLeft(line, " \t/*"), "<")
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return textfile.Cut(strings.Join(lines, "\n"), maxDocBytes, cutMark)
}

const cutMark = "… (cut; see the file)"
