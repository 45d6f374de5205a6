package adminfile

import (
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/keyvalues"
)

const adminsSection = "Admins"

func (r *Roster) parseDetailed() (entries []entry) {
	r.detailed = r.tree(DetailedName)
	for _, top := range r.detailed.Sections("") {
		if top.Key != adminsSection {
			r.problem(DetailedName, top.Line, "SourceMod skips this section: it reads only those named %s", adminsSection)
			continue
		}
		for _, section := range top.Sections("") {
			switch e := r.parseSection(section); {
			case !section.IsClosed():
			case e.Auth == "" || e.ID == "":
				r.problem(DetailedName, section.Line, "SourceMod skips this admin, who lacks the key auth or identity; keys are in lower case")
			default:
				entries = append(entries, e)
			}
		}
	}
	return entries
}

func (r *Roster) parseSection(section *keyvalues.Node) entry {
	e := entry{file: DetailedName, lineNo: section.Line, section: section, Settings: Settings{Name: clip(section.Key)}}
	for _, pair := range section.Pairs("") {
		switch pair.Key {
		case "auth":
			e.Auth = clip(pair.Value)
		case "identity":
			e.ID = clip(pair.Value)
		case "password":
			e.Password = clip(pair.Value)
		case "immunity":
			e.Immunity, _, _ = cutNumber(pair.Value)
		case "flags":
			e.Flags |= r.readFlags(DetailedName, pair.Line, pair.Value)
		case "group":
			if e.Groups = append(e.Groups, pair.Value); r.group(pair.Value) == nil {
				r.problem(DetailedName, pair.Line, "%s", r.noSuchGroup(pair.Value))
			}
		}
	}
	written, meant := e.Auth, strings.ToLower(strings.TrimSpace(e.Auth))
	if meant == bySteam {
		e.Identity, e.misread = steamIdentity(e.ID)
	}
	if written != meant && (meant == bySteam || meant == byIP || meant == byName) {
		e.Auth, e.misread = meant, `auth must be exactly "`+meant+`", in quotes`
	}
	return e
}
