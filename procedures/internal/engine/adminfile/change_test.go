package adminfile

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// A -rapid.seed on the command line is parsed later, and wins.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestEdit(t *testing.T) {
	const ann = "STEAM_0:1:16"
	mods, none := &[]string{"Mods"}, &[]string{}
	for name, tt := range map[string]struct {
		simple, detailed string
		change           Change
		wantSimple, want string
	}{
		"a line is added": {
			simple: "\uFEFF// caf\xe9\r\n// end", change: Change{Identity: "76561197960265761", Name: new("Ann"), Flags: new("kick, Ban"), Immunity: new(5), Groups: mods},
			wantSimple: "\uFEFF// caf\xe9\r\n// end\r\n'STEAM_0:1:16'\t'5:cd'\t// Ann\r\n'STEAM_0:1:16'\t'@Mods'",
		},
		"only the flags change": {simple: " [U:1:33]  9:cb 'pw' ;Ann \n", change: Change{Identity: ann, Flags: new("d")}, wantSimple: " [U:1:33]  '9:d' 'pw' ;Ann \n"},
		"the same flags":        {simple: "[U:1:33] cb\n", change: Change{Identity: ann, Flags: new("bc")}, wantSimple: "[U:1:33] cb\n"},
		"flags become a group":  {simple: "[U:1:33] b // Ann\n", change: Change{Identity: ann, Flags: new(""), Groups: mods}, wantSimple: "[U:1:33] '@Mods' // Ann\n"},
		"a line hands on":       {simple: "[U:1:33] 7:@Mods pw // Ann\n[U:1:33] d\n", change: Change{Identity: ann, Groups: none}, wantSimple: "[U:1:33] '7:d'\t'pw'\t// Ann\n"},
		"a password goes":       {simple: "[U:1:33] b 'pw' more // it is pw\n", change: Change{Identity: ann, Password: new("")}, wantSimple: "[U:1:33] b\n"},
		"a misread line":        {simple: "\uFEFF76561197960265761 b\n", change: Change{Identity: ann}, wantSimple: "\uFEFF\n'STEAM_0:1:16' b\n"},
		"a name not in UTF-8":   {simple: "Ren\xe9 b pw\n// x\n", change: Change{Identity: "Ren\uFFFD", Auth: "name", Remove: true}, wantSimple: "// x\n"},
		"a line too long":       {simple: "[U:1:33] b //" + strings.Repeat(" so", 99) + "\n//\n", change: Change{Identity: ann, Remove: true}, wantSimple: "//\n"},
		"from both files": {
			simple: "// a\n[U:1:33] z\nSTEAM_1:1:16 b", detailed: section(annBySteam), change: Change{Identity: ann, Remove: true},
			wantSimple: "// a", want: "Admins\n{\n}\n",
		},
		"a section is added": {
			detailed: "Admins {} // end", change: Change{Identity: "!10.0.0.1", Auth: "ip", Flags: new("a"), File: DetailedName},
			want: "Admins {\n\t''\n\t{\n\t\t'auth'\t\t'ip'\n\t\t'identity'\t\t'10.0.0.1'\n\t\t'flags'\t\t'a'\n\t}\n} // end",
		},
		"pairs change in place": {
			detailed: section(annBySteam + "  'flags' b // why\n  'discord' 'ann'\n  'flags' 'c'\n  'immunity' '3'\n"), change: Change{Identity: ann, Flags: new("d"), Immunity: new(0), Groups: mods},
			want: section(annBySteam + "  'flags' 'd' // why\n  'discord' 'ann'\n\t\t'group'\t\t'Mods'\n"),
		},
		"to the other file": {
			detailed: section(annBySteam + "'password' 'pw'\n'flags' 'b'\n"), change: Change{Identity: ann, File: SimpleName},
			wantSimple: "'STEAM_0:1:16'\t'b'\t'pw'\t// Ann\n", want: "Admins\n{\n}\n",
		},
	} {
		edit, err := Parse(files(tt.simple, tt.detailed)).Edit(tt.change)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got, want := fmt.Sprintf("%q", edit.Roster.files), fmt.Sprintf("%q", files(tt.wantSimple, tt.want)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestEditRefuses(t *testing.T) {
	const ann, long = "[U:1:33]", "123456789012345678901234567890123456789012345678901234567890123"
	b := new("b")
	for want, change := range map[string]Change{
		"identity: must look like":        {Identity: "Ann", Flags: b},
		"identity: must be an IPv4":       {Identity: "10.0.0.1:27005", Auth: "ip", Flags: b},
		"identity: must not hold":         {Identity: `x" "z`, Auth: "name", Flags: b, Password: b},
		"name: must not hold a double":    {Identity: ann, Flags: b, Name: new("x\n[U:1:1] z")},
		"name: must be at most 63 bytes":  {Identity: ann, Flags: b, Name: new(strings.Repeat("é", 32))},
		"password: must not hold":         {Identity: ann, Flags: b, Password: new(`hush\`)},
		"password: an admin who is known": {Identity: "Ann", Auth: "name", Flags: b},
		"auth: must be":                   {Identity: ann, Auth: "Steam", Flags: b},
		"write them in order: adimn":      {Identity: ann, Flags: new("admin")},
		"is neither the name of a right":  {Identity: ann, Flags: new("99:z")},
		`did you mean "Full Admins"?`:     {Identity: ann, Groups: &[]string{"full admin"}},
		"is not an admin yet":             {Identity: ann, Name: b},
		"remove: it takes only":           {Identity: ann, Remove: true, Flags: b},
		"first mend admins.cfg":           {Identity: ann, Flags: b, File: DetailedName},
		"would not read this admin":       {Identity: "!ann", Auth: "name", Flags: b, Password: b},
		"a line or a group's name":        {Identity: ann, Flags: b, Groups: &[]string{long}},
	} {
		f := files("", "Admins\n{\n")
		f[groupsName] += "Groups\n{\n" + long + "\n{\n}\n}\n"
		if _, err := Parse(f).Edit(change); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%+v gives %v, want %q", change, err, want)
		}
	}
}

func maybe[T any](t *rapid.T, label string, values *rapid.Generator[T]) *T {
	return rapid.Ptr(values, true).Draw(t, label)
}

// Whatever one admin goes through, the other bytes are still there once that admin is removed.
func TestEditsLeaveEveryOtherByte(t *testing.T) {
	simpleLines := []string{"", " ", "// caf\xe9", "; '", "'STEAM_0:0:5' '9:z' // Bob", "!10.0.0.1 @Mods", "'Ren\xe9' abc 'p;w'", "// '[U:1:33]' 'z'"}
	detailedLines := []string{"", "// \xe9 }", "/* 'x'\n{ */", "\t'Bob' {\n'auth' 'steam'\n'identity' '[U:1:10]'\n'own'\n{\n}\n'flags' 'z'\n}"}
	text := rapid.StringMatching(`[a-c;/*{}'é@!$ ]{0,8}`)
	rapid.Check(t, func(t *rapid.T) {
		newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
		saved := func(lines ...string) string {
			bom, end := rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "bom"), rapid.SampledFrom([]string{"", "\n"}).Draw(t, "end")
			return bom + strings.ReplaceAll(strings.Join(lines, "\n")+end, "\n", newline)
		}
		some := func(lines []string) []string { return rapid.SliceOfN(rapid.SampledFrom(lines), 0, 5).Draw(t, "lines") }
		original := files(saved(slices.Concat([]string{"// top"}, some(simpleLines), []string{"// end"})...), saved(slices.Concat([]string{"Admins", "{"}, some(detailedLines), []string{"}"})...))

		r, want := Parse(original), Settings{}
		spelling := rapid.SampledFrom([]string{"[U:1:33]", "STEAM_0:1:16", "steam_1:1:16", "76561197960265761", "U:1:33"})
		for step := range rapid.IntRange(1, 5).Draw(t, "steps") {
			c := Change{
				Identity: spelling.Draw(t, "identity"), File: rapid.SampledFrom([]string{"", "", SimpleName, DetailedName}).Draw(t, "file"),
				Name: maybe(t, "name", text), Password: maybe(t, "password", rapid.StringMatching(`(?:P[a-c;/ {]{0,4})?`)), Immunity: maybe(t, "immunity", rapid.IntRange(0, 100)),
				Flags:  maybe(t, "flags", rapid.SampledFrom([]string{"", "a", "bcd", "z"})),
				Groups: maybe(t, "groups", rapid.SliceOfDistinct(rapid.SampledFrom([]string{"Mods", "Full Admins"}), rapid.ID)),
			}
			if step == 0 {
				c.Flags = new("b")
			}
			want = applied(want, c, r.Letters)
			edit, err := r.Edit(c)
			if err != nil || !edit.After.equal(want) {
				t.Fatalf("%q became %+v, want %+v: %v", r.files, edit.After, want, err)
			}
			r = edit.Roster
		}
		edit, err := r.Edit(Change{Identity: spelling.Draw(t, "identity"), Remove: true})
		if err != nil || fmt.Sprint(edit.Roster.files) != fmt.Sprint(original) {
			t.Fatalf("%q became %q, and then %q: %v", original, r.files, edit.Written, err)
		}
	})
}

func applied(s Settings, c Change, letters Letters) Settings {
	if c.Name != nil {
		s.Name = strings.TrimSpace(*c.Name)
	}
	if c.Password != nil {
		s.Password = *c.Password
	}
	if c.Immunity != nil {
		s.Immunity = *c.Immunity
	}
	if c.Flags != nil {
		s.Flags, _ = letters.read(*c.Flags)
	}
	if c.Groups != nil {
		s.Groups = *c.Groups
	}
	return s
}

// fuzzEdits holds that no text or name makes an edit touch another admin.
func fuzzEdits(f *testing.F, file string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(strings.ReplaceAll(seed, "'", `"`), "Ann // }")
	}
	f.Fuzz(func(t *testing.T, text, name string) {
		r := Parse(Files{file: text, groupsName: groups})
		for _, c := range []Change{{Remove: true}, {File: file, Name: &name, Password: new("PW"), Flags: new("d"), Groups: &[]string{"Mods"}}} {
			c.Identity = "[U:1:33]"
			edit, err := r.Edit(c)
			if err != nil {
				continue
			}
			if after := edit.After; c.Remove != (after == nil) || after != nil && r.Letters.Spell(after.Rights) != "bcd" {
				t.Errorf("%+v leaves %+v", c, after)
			}
			for _, other := range edit.Roster.Admins {
				if was := r.Find(other.Identity); other != edit.After && (was == nil || was.Rights != other.Rights) {
					t.Errorf("%+v turns %+v into %+v", c, was, other)
				}
			}
		}
	})
}

func FuzzSimpleFile(f *testing.F) {
	fuzzEdits(f, SimpleName, "\uFEFF'STEAM_0:1:16' '9:z' 'pw' // x\r\n[U:1:33] @Mods\n!1.2.3.4 $;", "[U:1:33] 'open", "/"+strings.Repeat("/ a", 99))
}

func FuzzDetailedFile(f *testing.F) {
	fuzzEdits(f, DetailedName, section(annBySteam+"flags z\ngroup Mods}\n'b\\'' {\n"), "\uFEFF/* */Admins {}", "Admins{\n}")
}
