package apiindex

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

const (
	maxDocBytes       = 3000
	maxSignatureBytes = 3000
)

// Symbol is one thing that an include declares, or that a plugin defines.
type Symbol struct {
	Name       string `json:"name" jsonschema_description:"A member is named Type.Member."`
	Kind       string `json:"kind" jsonschema_description:"native, stock, forward, function, methodmap, method, property, struct, field, enum, constant, variable, typedef or define."`
	Signature  string `json:"signature"`
	Doc        string `json:"doc,omitempty"`
	Deprecated string `json:"deprecated,omitempty" jsonschema_description:"Set if it is deprecated, with the advice given."`
	Include    string `json:"include" jsonschema_description:"The name to put in #include <…>. Empty for what a plugin keeps to itself."`
	File       string `json:"file"`
	Line       int    `json:"line"`
}

// shown returns s as a result. Until then Doc is the comment as written, because
// tidying every comment would take as long as all the parsing.
func (s Symbol) shown() Symbol {
	s.Doc = prose(s.Doc)
	return s
}

// unit is what one include file declares and includes.
type unit struct {
	symbols  []Symbol
	includes []Include
	// markers are the variables by which an include makes a plugin need an extension or a library.
	markers []string
}

// An Include is one #include directive.
type Include struct {
	Name string `json:"name"`
	Line int    `json:"line"`
}

// Outline returns all that a source defines, and what it includes.
func Outline(source string) ([]Symbol, []Include) {
	found := (&parser{everything: true}).parse(source)
	return found.symbols, found.includes
}

// parser reads declarations only, in old and new syntax. It skips what it does
// not know, and takes both sides of an #if.
type parser struct {
	unit
	// everything also takes what no other file can use: static symbols and public functions.
	everything bool
	rest       []token
	// What the directives just passed say of the coming declaration.
	deprecated, doc string
	// Memory that is reused from file to file.
	tokens, lastHead []token
}

func (p *parser) parse(source string) unit {
	p.tokens = lex(source, p.tokens)
	p.rest, p.deprecated, p.doc = p.tokens, "", ""
	p.unit = unit{symbols: p.symbols[:0]}
	for len(p.rest) > 0 {
		p.declaration(p.head())
		p.accept("}") // left unmatched by an #else
	}
	return unit{slices.Clone(p.symbols), p.includes, p.markers}
}

func (p *parser) declaration(head []token) {
	body := p.body()
	if len(head) == 0 {
		return
	}
	second := wordAt(head, 1)
	switch first := head[0].text; {
	case first == "enum" && second == "struct":
		p.members(p.add(head, wordAt(head, 2), "struct", join(head)), body)
	case first == "enum":
		p.enum(head, body)
	case first == "methodmap":
		p.members(p.add(head, second, "methodmap", join(head)), body)
	case first == "struct":
		p.add(head, second, "struct", join(head)+" { "+join(body)+" }")
	case first == "typeset", first == "funcenum":
		p.add(head, second, "typedef", join(head)+" { "+join(body)+" }")
	case first == "typedef":
		p.add(head, second, "typedef", join(head))
	default:
		p.global(head)
	}
}

func (p *parser) global(head []token) {
	name, isFunction := declaredName(head)
	if !isFunction && (strings.HasPrefix(name, "__ext_") || strings.HasPrefix(name, "__pl_")) {
		p.markers = append(p.markers, name)
	}
	kind := "variable"
	switch {
	case len(head) < 2, strings.HasPrefix(name, "__"), has(head, "using"), !p.everything && (has(head, "static") || isFunction && has(head, "public")):
		p.deprecated, p.doc = "", ""
		return
	case has(head, "native"):
		kind = "native"
	case has(head, "forward"):
		kind = "forward"
	case isFunction && p.everything && !has(head, "stock"):
		kind = "function"
	case isFunction:
		kind = "stock"
	case has(head, "const"):
		kind = "constant"
	}
	p.add(head, name, kind, join(head))
}

func (p *parser) members(owner string, body []token) {
	outer := p.rest
	for p.rest = body; len(p.rest) > 0; p.accept("}") {
		head := p.head()
		accessors := p.body()
		switch name, isFunction := declaredName(head); {
		case name == "":
		case isFunction:
			p.add(head, owner+"."+name, "method", join(head))
		case head[0].text == "property":
			p.add(head, owner+"."+name, "property", join(head)+accessorList(accessors))
		default:
			p.add(head, owner+"."+name, "field", join(head))
		}
	}
	p.rest = outer
}

func accessorList(body []token) string {
	list := slices.DeleteFunc([]string{"get", "set"}, func(accessor string) bool { return !has(body, accessor) })
	return " { " + strings.Join(list, "; ") + "; }"
}

func (p *parser) enum(head, body []token) {
	values := enumValues(body)
	prefix := ""
	if name := wordAt(head, 1); name != "" {
		var names []string
		for _, value := range values {
			names = append(names, value[0].text)
		}
		prefix = p.add(head, name, "enum", join(head)+" { "+strings.Join(names, ", ")+" }") + " "
	}
	for _, value := range values {
		name, _ := declaredName(value)
		p.add(value, name, "constant", prefix+join(value))
	}
}

// enumValues splits body in place. Of the comma after a value it keeps only the remark.
func enumValues(body []token) (values [][]token) {
	body = slices.DeleteFunc(body, token.isDirective)
	for len(body) > 0 {
		end := slices.IndexFunc(body, func(t token) bool { return t.text == "," })
		if end < 0 {
			return append(values, body)
		}
		if body[end] = (token{remark: body[end].remark}); end > 0 {
			values = append(values, body[:end+1])
		}
		body = body[end+1:]
	}
	return values
}

// declaredName returns the last word before the parameters, the initial value or the end.
func declaredName(head []token) (name string, isFunction bool) {
	depth := 0
	for i, t := range head {
		switch {
		case t.text == "operator":
			name, _, _ = strings.Cut(join(head[i:]), "(")
			return strings.ReplaceAll(name, " ", ""), true
		case depth == 0 && (t.text == "(" || t.text == "="):
			return name, t.text == "("
		case depth == 0 && t.isWord():
			name = t.text
		}
		depth += nesting(t)
	}
	return name, false
}

var (
	includeLine    = regexp.MustCompile(`^#(?:try)?include\s*[<"]\s*([^>"]+?)(?:\.inc)?\s*[>"]`)
	defineLine     = regexp.MustCompile(`^#define\s+([A-Za-z]\w*)`)
	deprecatedLine = regexp.MustCompile(`^#pragma\s+deprecated\s*(.*)`)
)

func (p *parser) directive(t token) {
	if match := includeLine.FindStringSubmatch(t.text); match != nil {
		p.includes = append(p.includes, Include{match[1], t.line})
	}
	if match := deprecatedLine.FindStringSubmatch(t.text); match != nil {
		p.deprecated, p.doc = cmp.Or(strings.TrimSpace(match[1]), "deprecated"), t.doc
	}
	if match := defineLine.FindStringSubmatch(t.text); match != nil {
		words := slices.DeleteFunc(strings.Fields(t.text), func(word string) bool { return word == `\` })
		p.add([]token{t}, match[1], "define", strings.Join(words, " "))
	}
}

// add records a symbol, if it has a name, and returns that.
func (p *parser) add(head []token, name, kind, signature string) string {
	if name == "" {
		return ""
	}
	doc := cmp.Or(head[0].doc, p.doc)
	for _, t := range head[max(0, len(head)-2):] {
		doc = cmp.Or(t.remark, doc)
	}
	if _, tagged, found := strings.Cut(doc, "@deprecated"); found {
		advice, _, _ := strings.Cut(tagged, "\n")
		p.deprecated = cmp.Or(p.deprecated, prose(advice), "deprecated")
	}
	p.symbols = append(p.symbols, Symbol{
		Name: name, Kind: kind, Signature: textfile.Cut(signature, maxSignatureBytes, cutMark), Doc: doc, Deprecated: p.deprecated, Line: head[0].line,
	})
	p.deprecated, p.doc = "", ""
	return name
}
