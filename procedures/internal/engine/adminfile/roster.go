// Package adminfile reads and edits the files in which SourceMod keeps its
// admins. It follows admin-flatfile, the stock plugin that loads them, and an
// edit leaves every byte outside one admin's entries as it was.
package adminfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/keyvalues"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

// The files, all in SourceMod's configs folder.
const (
	SimpleName   = "admins_simple.ini"
	DetailedName = "admins.cfg"
	groupsName   = "admin_groups.cfg"
	levelsName   = "admin_levels.cfg"
)

// Names lists the files that [Parse] reads.
var Names = []string{DetailedName, SimpleName, groupsName, levelsName}

// Files has the text of each file by its name. A missing file has none.
type Files map[string]string

// maxTextBytes is where admin-flatfile cuts a name, an identity, a password or a line's flags.
const maxTextBytes = 63

// Settings are what the files give one admin, apart from what their groups do.
type Settings struct {
	Name     string
	Flags    Rights
	Groups   []string
	Immunity int
	Password string
}

func (s Settings) equal(other Settings) bool {
	return s.Name == other.Name && s.Flags == other.Flags && s.Immunity == other.Immunity && s.Password == other.Password &&
		slices.Equal(slices.Sorted(slices.Values(s.Groups)), slices.Sorted(slices.Values(other.Groups)))
}

// An entry is one line of the simple file, or one section of the detailed file.
type entry struct {
	Identity
	Settings
	file   string
	lineNo int
	// misread says why SourceMod gives the admin nothing by this entry.
	misread string

	line    *simpleLine
	section *keyvalues.Node
}

// An Admin is all the entries of one identity, merged as SourceMod merges them.
type Admin struct {
	Identity
	Settings
	// Rights and Level, the immunity, include what the groups give.
	Rights Rights
	Level  int
	// Ignored says why SourceMod reads none of the entries. The rest is then what they were meant to give.
	Ignored string

	entries []entry
}

// Places gives each entry as file:line.
func (a *Admin) Places() (places []string) {
	for _, e := range a.entries {
		places = append(places, fmt.Sprintf("%s:%d", e.file, e.lineNo))
	}
	return places
}

// IsRoot reports whether the files give the admin every right. It is false of nil.
func (a *Admin) IsRoot() bool { return a != nil && a.Ignored == "" && a.Rights.HasRoot() }

func (a *Admin) entriesIn(file string) []entry {
	if a == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(a.entries), func(e entry) bool { return e.file != file })
}

// A Roster is what the files say.
type Roster struct {
	Admins  []*Admin
	Groups  []*Group
	Letters Letters
	// Problems are the places that SourceMod does not read as they were meant. None quotes a password.
	Problems []string

	files      Files
	byIdentity map[Identity]*Admin
	// broken has the fault of each file that SourceMod cannot read to its end.
	broken map[string]string
	// detailed is the tree of the detailed file.
	detailed *keyvalues.Node
}

// Parse reads the files in SourceMod's order.
func Parse(files Files) *Roster {
	r := &Roster{files: files, Letters: parseLetters(files[levelsName]), byIdentity: map[Identity]*Admin{}, broken: map[string]string{}}
	r.parseGroups()
	for _, e := range slices.Concat(r.parseDetailed(), r.parseSimple()) {
		if r.byIdentity[e.Identity] == nil {
			r.byIdentity[e.Identity] = &Admin{Identity: e.Identity}
			r.Admins = append(r.Admins, r.byIdentity[e.Identity])
		}
		r.byIdentity[e.Identity].entries = append(r.byIdentity[e.Identity].entries, e)
		if e.misread != "" {
			r.problem(e.file, e.lineNo, "%s", e.misread)
		}
	}
	for _, admin := range r.Admins {
		r.merge(admin)
	}
	return r
}

// Find returns nil if no entry has the identity.
func (r *Roster) Find(who Identity) *Admin { return r.byIdentity[who] }

// HasRoot reports whether any admin has every right.
func (r *Roster) HasRoot() bool { return slices.ContainsFunc(r.Admins, (*Admin).IsRoot) }

// Faults says of each file that SourceMod cannot read to its end why not.
func (r *Roster) Faults() (faults []string) {
	for _, name := range Names {
		if fault := r.broken[name]; fault != "" {
			faults = append(faults, fault)
		}
	}
	return faults
}

func (r *Roster) problem(file string, line int, format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf("%s:%d: ", file, line)+fmt.Sprintf(format, args...))
}

func (r *Roster) fault(file, reason string) {
	r.broken[file] = file + ": " + reason
	r.Problems = append(r.Problems, r.broken[file])
}

// text returns nothing for a file that is not text.
func (r *Roster) text(file string) string {
	if err := textfile.Check([]byte(r.files[file])); err != nil {
		r.fault(file, err.Error())
		return ""
	}
	return r.files[file]
}

func (r *Roster) tree(file string) *keyvalues.Node {
	root, fault := keyvalues.Parse(r.text(file))
	if fault != nil {
		r.fault(file, fault.String())
	}
	return root
}

func (r *Roster) merge(a *Admin) {
	read := slices.DeleteFunc(slices.Clone(a.entries), func(e entry) bool { return e.misread != "" })
	if len(read) == 0 {
		read, a.Ignored = a.entries, a.entries[0].misread
	}
	for _, e := range read {
		a.Name, a.Flags = cmp.Or(a.Name, e.Name), a.Flags|e.Flags
		switch {
		case e.line == nil:
			a.Immunity, a.Level = max(a.Immunity, e.Immunity), max(a.Level, e.Immunity)
		case e.line.setsImmunity: // even below what a group has given
			a.Immunity, a.Level = e.Immunity, e.Immunity
		}
		if e.line == nil || e.line.setsPassword() {
			a.Password = e.Password
		}
		for _, name := range e.Groups {
			r.join(a, name)
		}
	}
	a.Rights |= a.Flags
	if a.Auth == byName && a.Password == "" && a.Ignored == "" {
		r.problem(read[0].file, read[0].lineNo, "this admin is known by name but has no password, so SourceMod kicks whoever uses the name")
	}
}

func (r *Roster) join(a *Admin, name string) {
	if slices.Contains(a.Groups, name) {
		return
	}
	a.Groups = append(a.Groups, name)
	if group := r.group(name); group != nil {
		a.Rights, a.Level = a.Rights|group.Rights, max(a.Level, group.Immunity)
	}
}

// readFlags does not name a wrong letter, since a password may have strayed into the flags.
func (r *Roster) readFlags(file string, line int, flags string) Rights {
	rights, allKnown := r.Letters.read(flags)
	if !allKnown {
		r.problem(file, line, "some of the flags stand for no right")
	}
	return rights
}

var leadingDigits = regexp.MustCompile(`^\s*([+-]?\d+)`)

// cutNumber reads the number that starts a text, as C's strtoul does into 32 bits.
func cutNumber(text string) (number int, rest string, found bool) {
	match := leadingDigits.FindStringSubmatch(text)
	if match == nil {
		return 0, text, false
	}
	n, _ := strconv.ParseInt(match[1], 10, 64) // out of range, it is the nearest that fits
	return int(int32(n)), text[len(match[0]):], true
}

func clip(text string) string { return text[:min(len(text), maxTextBytes)] }
