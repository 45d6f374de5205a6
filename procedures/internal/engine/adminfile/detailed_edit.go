package adminfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/keyvalues"
)

// editDetailed turns the admin's sections into one that holds want, or into none if want is nil.
func (r *Roster) editDetailed(old []entry, want *wanted) string {
	e := newEditor(r.files[DetailedName])
	switch {
	case want == nil:
	case len(old) == 0:
		r.addSection(e, want)
	default:
		r.changeSection(e, old[0], want)
		old = old[1:]
	}
	for _, gone := range old {
		e.remove(extent(gone.section))
	}
	return e.String()
}

func extent(n *keyvalues.Node) span { return span{Start: n.KeyAt.Start, End: n.ValueAt.End} }

// A property is one key of an admin's section, and the values that it has, one on each line.
type property struct {
	key    string
	values []string
}

func (r *Roster) properties(s Settings) []property {
	unless := func(blank, value string) []string {
		if value == blank {
			return nil
		}
		return []string{value}
	}
	return []property{
		{"password", unless("", s.Password)},
		{"group", s.Groups},
		{"flags", unless("", r.Letters.Spell(s.Flags))},
		{"immunity", unless("0", strconv.Itoa(s.Immunity))},
	}
}

func (w *wanted) identityProperties() []property {
	return []property{{"auth", []string{w.Auth}}, {"identity", []string{w.spelt}}}
}

func pairLine(indent, key, value string) string {
	return fmt.Sprintf("%s%s\t\t%s\n", indent, quoted(key), quoted(value))
}

func (r *Roster) addSection(e *editor, want *wanted) {
	var pairs strings.Builder
	for _, p := range append(want.identityProperties(), r.properties(want.Settings)...) {
		for _, value := range p.values {
			pairs.WriteString(pairLine("\t\t", p.key, value))
		}
	}
	lines := "\t" + quoted(want.Name) + "\n\t{\n" + pairs.String() + "\t}\n"
	if all := r.detailed.Sections(adminsSection); all != nil {
		e.addTo(all[len(all)-1], lines)
	} else {
		e.insert(len(e.text), adminsSection+"\n{\n"+lines+"}\n")
	}
}

// addTo puts whole lines at the end of a section.
func (e *editor) addTo(section *keyvalues.Node, lines string) {
	brace := section.ValueAt.End - 1
	if before := e.lineBefore(brace); isBlank(before) {
		e.insert(brace-len(before), lines)
	} else {
		e.insert(brace, "\n"+lines)
	}
}

func (r *Roster) changeSection(e *editor, old entry, want *wanted) {
	if old.Name != want.Name {
		e.replace(old.section.KeyAt, quoted(want.Name))
	}
	var changed []property
	if old.misread != "" {
		changed = want.identityProperties()
	}
	had := r.properties(old.Settings)
	for i, p := range r.properties(want.Settings) {
		if !slices.Equal(p.values, had[i].values) {
			changed = append(changed, p)
		}
	}
	var added strings.Builder
	for _, p := range changed {
		for _, value := range e.setPairs(old.section.Pairs(p.key), p.values) {
			added.WriteString(pairLine(e.indentIn(old.section), p.key, value))
		}
	}
	if added.Len() > 0 {
		e.addTo(old.section, added.String())
	}
}

// setPairs gives the values to the pairs, and removes those left over. It returns the values that need new ones.
func (e *editor) setPairs(pairs []*keyvalues.Node, values []string) (unplaced []string) {
	var present []string
	for _, pair := range pairs {
		present = append(present, pair.Value)
	}
	places := assign(values, present)
	for i, place := range places {
		if place < 0 {
			unplaced = append(unplaced, values[i])
		} else if present[place] != values[i] {
			e.replace(pairs[place].ValueAt, quoted(values[i]))
		}
	}
	for i, pair := range pairs {
		if !slices.Contains(places, i) {
			e.remove(extent(pair))
		}
	}
	return unplaced
}

func (e *editor) indentIn(section *keyvalues.Node) string {
	if before := e.lineBefore(section.Children[0].KeyAt.Start); isBlank(before) {
		return before
	}
	return "\t\t"
}
