package adminfile

import (
	"fmt"
	"strings"
	"testing"
)

const groups = `Groups
{
	"Full Admins"
	{
		"flags" "abz"
		"immunity" "99"
	}
	"Mods"
	{
		"flags" "bc"
		"immunity" "$"
	}
}
`

// files takes ' for a double quote.
func files(simple, detailed string) Files {
	return Files{SimpleName: strings.ReplaceAll(simple, "'", `"`), DetailedName: strings.ReplaceAll(detailed, "'", `"`), groupsName: groups}
}

func section(pairs string) string { return "Admins\n{\n\t'Ann'\n\t{\n" + pairs + "\t}\n}\n" }

const annBySteam = "\t\t'auth' 'steam'\n\t\t'identity' '[U:1:33]'\n"

func summary(r *Roster) string {
	var admins []string
	for _, a := range r.Admins {
		admins = append(admins, fmt.Sprintf("%s|%s|%s|%d|%s|%t", a.Identity, a.Name, r.Letters.Spell(a.Rights), a.Level, a.Password, a.Ignored == ""))
	}
	return strings.Join(admins, " ")
}

func TestParse(t *testing.T) {
	for _, tt := range []struct{ simple, detailed, admins, problem string }{
		{"\uFEFF// x\r\n'STEAM_1:1:16' '5:bc' ; Ann\r\n", "", "[U:1:33]|Ann|bc|5||true", ""},
		{"!10.0.0.1 z\n'A;n//n' 'a$' 'p/w' // hers is p/w", "", "ip 10.0.0.1||z|0||true name A;n//n||a|1|p/w|true", ""},
		{"[U:1:33] @Mods\nSTEAM_0:1:16 d", section(annBySteam + "'flags' 'e'\n"), "[U:1:33]|Ann|bcde|1||true", ""},
		{"[U:1:33] '@Full Admins'\n[U:1:33] 5", "", "[U:1:33]||abz|5||true", ""},
		{"", section("auth steam\nidentity 76561197960265761\ngroup Mods\n/* 'flags' 'z' */\n"), "[U:1:33]|Ann|bc|1||true", ""},
		{"76561197960265761 z", "", "[U:1:33]||z|0||false", "admins_simple.ini:1: SourceMod takes a SteamID"},
		{"\uFEFF[U:1:33] z", "", "[U:1:33]||z|0||false", "byte order mark"},
		{"\n[U:1:33] @mods", "", "[U:1:33]|||0||false", `:2: admin_groups.cfg has no group "mods"; did you mean "Mods"?`},
		{"'STEAM_0:1:16 ' z", "", "[U:1:33]||z|0||false", "written like this"},
		{"STEAM_0:1:X z", "", "STEAM_0:1:X||z|0||false", "not a SteamID"},
		{"[U:1:33]", "", "", "needs an identity and then flags"},
		{"[U:1:33] bZ", "", "[U:1:33]||b|0||true", "stand for no right"},
		{"Ann b", "", "name Ann||b|0||true", "has no password"},
		{"//" + strings.Repeat("-", 252) + "the size", "", "name the||eisz|0||true", "longer than 254 bytes"},
		{"\xff\xfe[\x00", "", "", "UTF-16"},
		{"", section("'auth' steam\r\n'identity' '[U:1:33]'\r\n"), "[U:1:33]|Ann||0||false", "auth must be exactly"},
		{"", section("'Auth' 'steam'\n'identity' '[U:1:33]'\n"), "", "admins.cfg:3: SourceMod skips this admin"},
		{"", "admins\n{\n}", "", "only those named Admins"},
		{"", strings.TrimSuffix(section(annBySteam), "}\n") + "'Bob' { 'auth' 'ip' }", "[U:1:33]|Ann||0||true", "cannot parse this file: line 8"},
	} {
		r := Parse(files(tt.simple, tt.detailed))
		problems := strings.Join(r.Problems, "\n")
		if got := summary(r); got != tt.admins || !strings.Contains(problems, tt.problem) || (problems == "") != (tt.problem == "") {
			t.Errorf("%q and %q give %q with %q, want %q with %q", tt.simple, tt.detailed, got, problems, tt.admins, tt.problem)
		}
	}
}

func TestLettersFollowTheLevelsFile(t *testing.T) {
	f := files("[U:1:33] az", "")
	f[levelsName] = "Levels\n{\nFlags\n{\nroot a\nkick k\n}\n}\n"
	r := Parse(f)
	edit, err := r.Edit(Change{Identity: "[U:1:33]", Flags: new("kick")})
	if !r.HasRoot() || err != nil || edit.Written[SimpleName] != `[U:1:33] "k"` {
		t.Errorf("root is %t, and the edit is %q, %v", r.HasRoot(), edit.Written, err)
	}
}

func FuzzParseCache(f *testing.F) {
	f.Add("\"Groups\"\n{\n}\n\n\"Admins\"\n{\n\t\"a\"b\"\n\t{\n\t\t\"auth\"\t\t\t\"steam\"\n\t\t\"identity\"\t\t\"1:16\"\n\t\t\"flags\"\t\t\t\"z\"\n\t}\n}\n\n\"Overrides\"\n{\n}\n")
	f.Fuzz(func(t *testing.T, dump string) {
		none := Parse(nil)
		cache, err := none.ParseCache(dump)
		if err != nil {
			return
		}
		for _, held := range cache.Others(none) {
			if !cache.Has(held.Identity) || cache.Differs(none, held.Identity) == "" {
				t.Errorf("%s is held, and passes for removed", held.Identity)
			}
		}
	})
}
