package adminfile

import (
	"fmt"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/spelling"
)

// A Group gives its rights and its immunity to each admin in it.
type Group struct {
	Name     string
	Rights   Rights
	Immunity int
}

// namedImmunities are from before immunity was a number.
var namedImmunities = map[string]int{"$": 1, "*": 2}

func (r *Roster) parseGroups() {
	for _, groups := range r.tree(groupsName).Sections("Groups") {
		for _, section := range groups.Sections("") {
			group := r.group(section.Key)
			if group == nil {
				group = &Group{Name: section.Key}
				r.Groups = append(r.Groups, group)
			}
			for _, pair := range section.Pairs("flags") {
				group.Rights |= r.readFlags(groupsName, pair.Line, pair.Value)
			}
			for _, pair := range section.Pairs("immunity") { // any other value names a group to be immune from
				if level, _, isNumber := cutNumber(pair.Value); isNumber {
					group.Immunity = level
				} else if level, named := namedImmunities[pair.Value]; named {
					group.Immunity = level
				}
			}
		}
	}
}

// group returns nil for an unknown name. Case counts.
func (r *Roster) group(name string) *Group {
	if i := slices.IndexFunc(r.Groups, func(g *Group) bool { return g.Name == name }); i >= 0 {
		return r.Groups[i]
	}
	return nil
}

func (r *Roster) noSuchGroup(name string) string {
	var known []string
	for _, group := range r.Groups {
		known = append(known, group.Name)
	}
	text := fmt.Sprintf("%s has no group %q", groupsName, name)
	if near, ok := spelling.Nearest(name, known); ok {
		text += fmt.Sprintf("; did you mean %q?", near)
	}
	return text
}
