package adminfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Change is what a caller asks for. A field that is left out stays as it is.
type Change struct {
	Identity string    `json:"identity" validate:"required,max=200" jsonschema_description:"A SteamID in any form, unless auth is set."`
	Auth     string    `json:"auth,omitempty" validate:"max=63" jsonschema_description:"ip, or name (needs a password)."`
	Name     *string   `json:"name,omitempty" validate:"omitempty,max=63" jsonschema_description:"A label."`
	Flags    *string   `json:"flags,omitempty" validate:"omitempty,max=300" jsonschema_description:"Letters in order (bcd) or names (generic kick ban)."`
	Groups   *[]string `json:"groups,omitempty" validate:"omitempty,max=32"`
	Immunity *int      `json:"immunity,omitempty" validate:"omitempty,min=0,max=2147483647"`
	Password *string   `json:"password,omitempty" audit:"length"`
	File     string    `json:"file,omitempty" validate:"omitempty,oneof=admins_simple.ini admins.cfg"`
	Remove   bool      `json:"remove,omitempty"`
}

// wanted is what an admin's entries are to hold.
type wanted struct {
	Identity
	Settings
	spelt string // the identity, for an entry that lacks it
}

// An Edit is a change worked out.
type Edit struct {
	Who Identity
	// Before and After are nil where the files have no such admin.
	Before, After *Admin
	// Roster is what the files say afterwards.
	Roster *Roster
	// Written has the files whose text changes.
	Written Files
}

// ErrUnsafe is matched by the error for a change that is sound, but that the files cannot take as they are.
var ErrUnsafe = errors.New("nothing was changed")

// Edit works out the files' new text. An admin ends up in one file, however many had entries of theirs.
func (r *Roster) Edit(c Change) (Edit, error) {
	who, err := r.identify(c.Auth, c.Identity)
	if err != nil {
		return Edit{}, err
	}
	before := r.Find(who)
	want, err := r.wanted(c, who, before)
	if err != nil {
		return Edit{}, err
	}
	edit := Edit{Who: who, Before: before, After: before, Roster: r, Written: Files{}}
	home := cmp.Or(c.File, r.homeOf(before))
	if want != nil && before.holds(want) && (c.File == "" || len(before.entriesIn(home)) == len(before.entries)) {
		return edit, nil
	}
	for _, file := range []string{DetailedName, SimpleName} {
		if err := edit.rewrite(file, want, file == home); err != nil {
			return Edit{}, err
		}
	}
	files := Files{}
	maps.Copy(files, r.files)
	maps.Copy(files, edit.Written)
	edit.Roster = Parse(files)
	edit.After = edit.Roster.Find(who)
	return edit, edit.check(r, want)
}

func (r *Roster) wanted(c Change, who Identity, before *Admin) (*wanted, error) {
	grants := c.Flags != nil || c.Groups != nil || c.Immunity != nil
	switch {
	case c.Remove && (grants || c.Name != nil || c.Password != nil || c.File != ""):
		return nil, errors.New("remove: it takes only identity and auth, and removes the admin from both files")
	case c.Remove:
		return nil, nil
	case before == nil && !grants:
		return nil, fmt.Errorf("%s is not an admin yet, so give flags or groups", who)
	}
	want := &wanted{Identity: who, spelt: who.spell(c.Identity)}
	if before != nil {
		want.Settings = before.Settings
	}
	var faults []error
	if c.Name != nil && *c.Name != string([]rune(want.Name)) {
		want.Name = strings.TrimSpace(*c.Name)
		faults = append(faults, checkText("name", want.Name))
	}
	if c.Password != nil {
		want.Password = *c.Password
		faults = append(faults, checkText("password", want.Password))
	}
	if c.Immunity != nil {
		want.Immunity = *c.Immunity
	}
	if c.Flags != nil {
		var err error
		if want.Flags, err = r.Letters.parseTyped(*c.Flags); err != nil {
			faults = append(faults, fmt.Errorf("flags: %w", err))
		}
	}
	if c.Groups != nil {
		faults = append(faults, r.setGroups(want, *c.Groups))
	}
	if who.Auth == byName && want.Password == "" {
		faults = append(faults, errors.New("password: an admin who is known by name needs one, or SourceMod kicks whoever uses the name"))
	}
	return want, errors.Join(faults...)
}

func (r *Roster) setGroups(want *wanted, names []string) error {
	want.Groups = nil
	for _, name := range names {
		i := slices.IndexFunc(r.Groups, func(g *Group) bool { return string([]rune(g.Name)) == name })
		if i < 0 {
			return errors.New("groups: " + r.noSuchGroup(name))
		} else if !slices.Contains(want.Groups, r.Groups[i].Name) {
			want.Groups = append(want.Groups, r.Groups[i].Name)
		}
	}
	return nil
}

// checkText keeps a text inside its quotes: the simple file has no way to escape one. The error does not repeat the text.
func checkText(field, text string) error {
	switch {
	case strings.ContainsAny(text, `"\`) || strings.ContainsFunc(text, unicode.IsControl):
		return fmt.Errorf("%s: must not hold a double quote, a backslash, a line break or another control character", field)
	case strings.ContainsRune(text, utf8.RuneError):
		return fmt.Errorf("%s: must not hold U+FFFD, which stands for bytes that could not be read", field)
	case len(text) > maxTextBytes:
		return fmt.Errorf("%s: must be at most %d bytes, as SourceMod cuts a longer one", field, maxTextBytes)
	}
	return nil
}

// homeOf is the file of an admin's first entry. A new admin goes where most others are.
func (r *Roster) homeOf(admin *Admin) string {
	if admin != nil {
		return admin.entries[0].file
	}
	admins := map[string]int{}
	for _, other := range r.Admins {
		admins[other.entries[0].file]++
	}
	if admins[DetailedName] > admins[SimpleName] {
		return DetailedName
	}
	return SimpleName
}

// holds reports whether SourceMod reads every entry, and finds want in them.
func (a *Admin) holds(want *wanted) bool {
	return a != nil && a.equal(want.Settings) && !slices.ContainsFunc(a.entries, func(e entry) bool { return e.misread != "" })
}

func (e *Edit) rewrite(file string, want *wanted, isHome bool) error {
	r, old := e.Roster, e.Before.entriesIn(file)
	if !isHome {
		want = nil
	}
	if want == nil && len(old) == 0 {
		return nil
	}
	if fault := r.broken[file]; fault != "" {
		return fmt.Errorf("%w: first mend %s", ErrUnsafe, fault)
	}
	edit := r.editSimple
	if file == DetailedName {
		edit = r.editDetailed
	}
	if text := edit(old, want); text != r.files[file] {
		e.Written[file] = text
	}
	return nil
}

// check reads the new text as SourceMod would, so that no quirk of its parser can turn one change into another.
func (e *Edit) check(old *Roster, want *wanted) error {
	const advice = "; a line or a group's name may be too long, or a quote left open. Use the other file, or mend this one with edit_file"
	switch {
	case e.After != nil && e.After.Ignored != "":
		return fmt.Errorf("%w: SourceMod would skip this admin: %s", ErrUnsafe, e.After.Ignored)
	case want == nil && e.After != nil, want != nil && !e.After.holds(want), len(e.Roster.broken) > len(old.broken):
		return fmt.Errorf("%w: SourceMod would not read this admin as you mean%s", ErrUnsafe, advice)
	}
	for _, other := range slices.Concat(old.Admins, e.Roster.Admins) {
		was, is := old.Find(other.Identity), e.Roster.Find(other.Identity)
		wentWithItsLine := is == nil && was.entries[0].line != nil && was.entries[0].line.isOverflow
		if other.Identity != e.Who && !wentWithItsLine && !was.sameAs(is) {
			return fmt.Errorf("%w: it would also change how SourceMod reads %s%s", ErrUnsafe, other.Places()[0], advice)
		}
	}
	return nil
}

func (a *Admin) sameAs(other *Admin) bool {
	return a != nil && other != nil && a.equal(other.Settings) && a.Level == other.Level && a.Ignored == other.Ignored
}
