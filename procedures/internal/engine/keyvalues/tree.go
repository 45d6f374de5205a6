package keyvalues

import (
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

// A Span is a part of a text, by its offsets.
type Span struct{ Start, End int }

// A Node is a section or a key with its value. Its spans include any quotes.
type Node struct {
	Key, Value string
	Line       int
	KeyAt      Span
	// ValueAt is, for a section, from its { to its }. End is 0 if it was never closed.
	ValueAt   Span
	IsSection bool
	Children  []*Node
}

// IsClosed reports whether the parser got to the end of the node.
func (n *Node) IsClosed() bool { return n.ValueAt.End != 0 }

// Sections returns the sections directly in n that have this name, or all of them for "".
func (n *Node) Sections(name string) []*Node { return n.children(true, name) }

// Pairs returns the pairs directly in n that have this key, or all of them for "".
func (n *Node) Pairs(key string) []*Node { return n.children(false, key) }

func (n *Node) children(sections bool, key string) (found []*Node) {
	for _, child := range n.Children {
		if child.IsSection == sections && (key == "" || child.Key == key) {
			found = append(found, child)
		}
	}
	return found
}

// Parse returns what SMC reads of a text, which is all that comes before a fault that it does not tolerate.
func Parse(text string) (root *Node, fault *Fault) {
	root = &Node{IsSection: true}
	body := strings.TrimPrefix(text, textfile.BOM)
	p := smcParser{tree: tree{root}, lineEnd: len(text) - len(body)}
	return root, p.parse(body)
}

// A tree is the open sections, outermost first. A nil tree records nothing.
type tree []*Node

func (t tree) add(n *Node) {
	t[len(t)-1].Children = append(t[len(t)-1].Children, n)
}

func (t tree) pair(key, value word) {
	if t != nil {
		t.add(&Node{Key: key.meaning(), Value: value.meaning(), Line: key.line, KeyAt: key.at, ValueAt: value.at})
	}
}

func (t *tree) enter(name word, brace int) {
	if *t == nil {
		return
	}
	section := &Node{Key: name.meaning(), Line: name.line, KeyAt: name.at, ValueAt: Span{Start: brace}, IsSection: true}
	if !name.quoted && name.at.End == brace { // SMC does not end such a name
		section.Key += "{"
	}
	t.add(section)
	*t = append(*t, section)
}

func (t *tree) leave(brace int) {
	if last := len(*t) - 1; last >= 0 {
		(*t)[last].ValueAt.End, *t = brace+1, (*t)[:last]
	}
}

var escapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`, `\"`, `"`)

func (w word) meaning() string {
	if w.quoted {
		return escapes.Replace(w.text)
	}
	return w.text
}
