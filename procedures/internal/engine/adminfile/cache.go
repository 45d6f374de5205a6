package adminfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Cache is the admins that a running SourceMod holds, from these files or from anywhere else.
type Cache struct{ roster *Roster }

// dumpLine matches a section's name at depth 1, or a pair at depth 2. SourceMod
// escapes nothing in a dump, so a name with a quote would stop a KeyValues parser.
var dumpLine = regexp.MustCompile(`^\t"(.*)"$|^\t\t"(\w+)"\t+"(.*)"$`)

// ParseCache reads the file that sm_dump_admcache writes.
func (r *Roster) ParseCache(dump string) (Cache, error) {
	groups, rest, _ := strings.Cut(strings.ReplaceAll(dump, "\r\n", "\n"), "\n\"Admins\"\n{\n")
	admins, _, whole := strings.Cut(rest, "}\n\n\"Overrides\"\n{")
	if !whole {
		return Cache{}, errors.New("it is cut short, or not in a form that we know")
	}
	held := &Roster{Letters: r.Letters, byIdentity: map[Identity]*Admin{}}
	for _, group := range r.parseDumped(groups) {
		held.Groups = append(held.Groups, &Group{Name: group.Name, Rights: group.Flags})
	}
	for _, admin := range r.parseDumped(admins) {
		var misread string
		if admin.Auth == bySteam && admin.ID != "BOT" { // it keeps what follows STEAM_X:
			admin.Identity, misread = steamIdentity("STEAM_0:" + admin.ID)
		}
		if admin.ID == "" || misread != "" {
			continue
		}
		admin.Rights = admin.Flags
		for _, group := range held.Groups {
			if slices.Contains(admin.Groups, group.Name) {
				admin.Rights |= group.Rights
			}
		}
		held.Admins, held.byIdentity[admin.Identity] = append(held.Admins, admin), admin
	}
	return Cache{held}, nil
}

func (r *Roster) parseDumped(sections string) (all []*Admin) {
	admin := &Admin{}
	for line := range strings.SplitSeq(sections, "\n") {
		match := dumpLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		switch value := match[3]; match[2] {
		case "":
			admin = &Admin{Settings: Settings{Name: match[1]}}
			all = append(all, admin)
		case "auth":
			admin.Auth = value
		case "identity":
			admin.ID = value
		case "password":
			admin.Password = value
		case "flags":
			admin.Flags, _ = r.Letters.read(value)
		case "immunity":
			admin.Level, _, _ = cutNumber(value)
		case "group":
			admin.Groups = append(admin.Groups, value)
		}
	}
	return all
}

// Has reports whether the game holds such an admin.
func (c Cache) Has(who Identity) bool { return c.roster.Find(who) != nil }

// Others are the admins that the game holds and the files do not give.
func (c Cache) Others(files *Roster) []*Admin {
	return slices.DeleteFunc(slices.Clone(c.roster.Admins), func(held *Admin) bool {
		given := files.Find(held.Identity)
		return given != nil && given.Ignored == ""
	})
}

// Differs says how the game's idea of an identity differs from that of the files, or "" if it does not.
func (c Cache) Differs(files *Roster, who Identity) string {
	given, held := files.Find(who), c.roster.Find(who)
	switch {
	case given == nil && held == nil:
		return ""
	case given == nil:
		return "the game still has this admin, with " + describe(held.Rights)
	case given.Ignored != "":
		return given.Ignored
	case held == nil:
		return "the game does not have this admin"
	case held.Rights != given.Rights:
		return fmt.Sprintf("the game gives this admin %s, and the files give %s", describe(held.Rights), describe(given.Rights))
	case held.Level != given.Level:
		return fmt.Sprintf("the game gives this admin immunity %d, and the files give %d", held.Level, given.Level)
	case held.Password != given.Password:
		return "the game has another password for this admin"
	}
	known := slices.DeleteFunc(slices.Clone(given.Groups), func(name string) bool { return files.group(name) == nil })
	if !(Settings{Groups: held.Groups}).equal(Settings{Groups: known}) {
		return fmt.Sprintf("the game has this admin in the groups %q, and the files in %q", held.Groups, known)
	}
	return ""
}

func describe(rights Rights) string {
	if rights == 0 {
		return "no rights"
	}
	return strings.Join(rights.Names(), ", ")
}
