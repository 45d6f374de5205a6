package adminfile

import (
	"slices"
	"strconv"
)

// editSimple makes the admin's lines hold want, or removes them if want is nil.
// A line holds flags or one group, so an admin may need several.
func (r *Roster) editSimple(old []entry, want *wanted) string {
	e := newEditor(r.files[SimpleName])
	var lines []draft
	if want != nil {
		lines = r.draftLines(old, want)
	}
	end := len(e.text)
	for i := range old {
		// A last line with no ending has one in the editor.
		whole := old[i].line.whole
		if whole.End == len(r.files[SimpleName]) {
			whole.End = len(e.text)
		}
		if end = whole.End; !slices.ContainsFunc(lines, func(d draft) bool { return d.old == &old[i] }) {
			e.replace(whole, "")
		}
	}
	for _, d := range lines {
		if d.old == nil {
			e.insert(end, r.newLine(d.Settings, want))
		} else {
			r.changeLine(e, d, want)
		}
	}
	return e.String()
}

// A draft is what one line is to hold.
type draft struct {
	Settings
	old *entry // nil for a new line
}

// draftLines shares the settings out, each to the line that has it already if there is one.
func (r *Roster) draftLines(old []entry, want *wanted) (lines []draft) {
	if want.Flags != 0 || len(want.Groups) == 0 {
		lines = []draft{{Settings: Settings{Flags: want.Flags}}}
	}
	for _, group := range want.Groups {
		lines = append(lines, draft{Settings: Settings{Groups: []string{group}}})
	}
	var grants, present []string
	for _, d := range lines {
		grants = append(grants, r.grant(d.Settings))
	}
	for _, e := range old {
		present = append(present, r.grant(e.Settings))
	}
	for i, place := range assign(grants, present) {
		if place >= 0 {
			lines[i].old = &old[place]
		}
	}
	holder := func(has func(*entry) bool) *draft {
		i := slices.IndexFunc(lines, func(d draft) bool { return d.old != nil && has(d.old) })
		if i < 0 {
			i = max(0, slices.IndexFunc(lines, func(d draft) bool { return d.old != nil }))
		}
		return &lines[i]
	}
	for i, d := range lines {
		if d.old != nil && want.Name != "" {
			lines[i].Name = d.old.Name
		}
	}
	named := holder(func(e *entry) bool { return e.Name == want.Name })
	for i, d := range lines {
		if d.old != nil && d.Name != want.Name && d.old.lineNo < named.old.lineNo {
			lines[i].Name = "" // the first comment is the name
		}
	}
	named.Name = want.Name
	holder(func(e *entry) bool { return e.line.setsImmunity && e.Immunity == want.Immunity }).Immunity = want.Immunity
	holder(func(e *entry) bool { return e.Password != "" }).Password = want.Password
	return lines
}

// grant spells a line's flags or its group.
func (r *Roster) grant(s Settings) string {
	if s.Groups != nil {
		return "@" + s.Groups[0]
	}
	return r.Letters.Spell(s.Flags)
}

func (r *Roster) permissions(s Settings) string {
	if s.Immunity == 0 {
		return quoted(r.grant(s))
	}
	return quoted(strconv.Itoa(s.Immunity) + ":" + r.grant(s))
}

func (w *wanted) simpleIdentity() string {
	if w.Auth == byIP {
		return quoted("!" + w.spelt)
	}
	return quoted(w.spelt)
}

func (r *Roster) newLine(s Settings, want *wanted) string {
	line := want.simpleIdentity() + "\t" + r.permissions(s)
	if s.Password != "" {
		line += "\t" + quoted(s.Password)
	}
	if s.Name != "" {
		line += "\t// " + s.Name
	}
	return line + "\n"
}

func (r *Roster) changeLine(e *editor, d draft, want *wanted) {
	old, words := d.old, d.old.line.words
	wordsEnd := words[len(words)-1].End
	if old.line.afterBOM {
		e.insert(old.line.whole.Start, "\n")
	}
	if _, misread := simpleIdentity(e.word(words[0])); misread != "" {
		e.replace(words[0], want.simpleIdentity())
	}
	if r.permissions(d.Settings) != r.permissions(old.Settings) || d.Immunity == 0 && old.line.setsImmunity && want.Immunity != 0 {
		e.replace(words[1], r.permissions(d.Settings))
	}
	switch {
	case d.Password == "" && old.line.setsPassword() && (old.Password != "" || want.Password != ""):
		e.replace(span{Start: words[1].End, End: wordsEnd}, "")
	case d.Password == old.Password:
	case old.line.setsPassword():
		e.replace(words[2], quoted(d.Password))
	default:
		e.insert(wordsEnd, "\t"+quoted(d.Password))
	}
	// A comment that holds the old password is no name, and goes with it.
	switch comment := old.line.comment; {
	case d.Name == old.Name && (d.Name != "" || old.Password == "" || d.Password == old.Password):
	case d.Name == "":
		e.replace(span{Start: wordsEnd, End: comment.End}, "")
	case comment.Start == comment.End:
		e.insert(comment.End, "\t// "+d.Name)
	default:
		e.replace(comment, "// "+d.Name)
	}
}

func (e *editor) word(at span) string { return unquoted(e.text[at.Start:at.End]) }
