package apiindex

import (
	"slices"
	"strings"
)

func (p *parser) accept(text string) bool {
	found := len(p.rest) > 0 && p.rest[0].text == text
	if found {
		p.rest = p.rest[1:]
	}
	return found
}

var (
	modifiers = []string{"public", "static", "stock", "const", "native", "forward"}
	openers   = append([]string{"enum", "methodmap", "typedef", "typeset", "functag", "funcenum", "struct", "property"}, modifiers...)
)

// head takes the tokens of one declaration, up to its body or its end. They
// are good until the next call.
func (p *parser) head() (head []token) {
	head = p.lastHead[:0]
	defer func() { p.lastHead = head }()
	depth, assigned := 0, false
	for ; len(p.rest) > 0; p.rest = p.rest[1:] {
		t := p.rest[0]
		switch {
		case depth == 0 && len(head) > 0 && endsWithoutSemicolon(head[len(head)-1], t):
			return head
		case t.isDirective():
			p.directive(t)
			continue
		case t.text == ";":
			p.rest = p.rest[1:]
			return append(head, token{remark: t.remark})
		case depth == 0 && (t.text == "}" || t.text == "{" && !assigned):
			return head
		}
		depth = max(0, depth+nesting(t))
		assigned = assigned || depth == 0 && t.text == "=" && !has(head, "operator")
		head = append(head, t)
	}
	return head
}

func endsWithoutSemicolon(last, next token) bool {
	return next.firstOnLine && !slices.Contains(modifiers, last.text) && (next.isDirective() || slices.Contains(openers, next.text))
}

func nesting(t token) int {
	switch t.text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// body takes a block in braces, if one comes next, and returns what is inside.
func (p *parser) body() []token {
	if !p.accept("{") {
		return nil
	}
	all, depth := p.rest, 1
	for i, t := range all {
		switch t.text {
		case "{":
			depth++
		case "}":
			depth--
		}
		// Braces need not pair across an #else, but no body holds a stock.
		if depth == 0 || t.text == "stock" {
			p.rest = all[i:]
			return all[:i]
		}
	}
	p.rest = nil
	return all
}

func wordAt(tokens []token, i int) string {
	if i < len(tokens) && tokens[i].isWord() {
		return tokens[i].text
	}
	return ""
}

// has reports whether text occurs outside all brackets.
func has(tokens []token, text string) bool {
	depth := 0
	return slices.ContainsFunc(tokens, func(t token) bool {
		depth += nesting(t)
		return depth == 0 && t.text == text
	})
}

// join writes tokens on one line, spaced as they were.
func join(tokens []token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && t.afterSpace && tokens[i-1].text != "(" && t.text != ")" {
			text.WriteByte(' ')
		}
		text.WriteString(t.text)
	}
	return text.String()
}
