package files_test

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/files"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestAByteThatWasNotReadIsNeverWrittenBack(t *testing.T) {
	t.Parallel()
	const original = "hostname \"Caf\xE9\"\r\nsv_x 1\r\n"
	a := apptest.Offline(t)
	path := a.Plant("cfg/server.cfg", original)
	read := apptest.Call[string](a, "cfg.read", args{"path": path})
	opened := apptest.Call[files.OpenedFile](a, "files.open", args{"path": path})
	if opened.UnreadLine != 1 || opened.Encoding != "utf-8" {
		t.Errorf("the file opens as %+v", opened)
	}
	for _, c := range []struct {
		tool  string
		input args
	}{
		{"cfg.write", args{"content": read}},
		{"write_file", args{"content": read}},
		{"write_file", args{"content": read, "encoding": "utf-8"}},
		{"write_file", args{"content": read, "append": true}},
		{"edit_file", args{"old": "sv_x 1", "new": read}},
		{"cfg.set_cvar", args{"cvar": "hostname", "value": "Caf\uFFFD 2"}},
		{"files.save", args{"version": opened.Version, "content": strings.Replace(opened.Content, "Caf", "Le Caf", 1)}},
	} {
		c.input["path"] = path
		a.Refuses(c.tool, c.input, router.BadRequest, "with its encoding, such as windows-1252, or change other text with edit_file")
		a.FileIs(path, original)
	}
	warns(a, "write_file", args{"path": "cfg/copy.cfg", "content": read}, "U+FFFD")
	warns(a, "write_file", args{"path": "cfg/copy.cfg", "content": read + "\n"}, "")

	warns(a, "files.save", args{"path": path, "version": opened.Version, "content": strings.Replace(opened.Content, "1", "2", 1)}, "")
	warns(a, "edit_file", args{"path": path, "old": "2", "new": "3"}, "")
	a.FileIs(path, strings.Replace(original, "1", "3", 1))
	a.Refuses("edit_file", args{"path": path, "old": "Café", "new": ""}, router.BadRequest, "name its encoding")
	warns(a, "edit_file", args{"path": path, "old": "3", "new": "é"}, "mixes encodings")
	warns(a, "write_file", args{"path": path, "content": "é"}, "was not UTF-8, and now is")
	warns(a, "write_file", args{"path": path, "content": "é", "encoding": "latin1"}, "was valid UTF-8")
}

func TestEveryTextToolTakesAnEncoding(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	for _, c := range []struct{ encoding, letter, bytes, mark string }{
		{"windows-1252", "é", "\xE9", ""},
		{" Latin1", "€", "\x80", "\uFEFF"},
		{"cp1251", "ж", "\xE6", ""},
		{"shift_jis", "ボ", "\x83{", ""},
		{"utf-16be", "é", "\x00\xE9", ""},
	} {
		path := a.Plant("cfg/a.cfg", "")
		with := func(input args) args {
			input["path"], input["encoding"] = path, c.encoding
			return input
		}
		// In text, # stands for the letter.
		spell := func(text string) string { return c.mark + strings.ReplaceAll(text, "#", c.letter) }
		holds := func(text string) {
			t.Helper()
			want := c.mark
			for _, r := range text {
				if r == '#' {
					want += c.bytes
				} else if want += "\x00" + string(r); c.encoding != "utf-16be" {
					want = strings.ReplaceAll(want, "\x00", "")
				}
			}
			a.FileIs(path, want)
			gives(a, "cfg.read", with(args{}), spell(text))
			gives(a, "read_file", with(args{"tail": 9}), spell(text))
		}
		apptest.Call[any](a, "cfg.write", with(args{"content": spell("a #\r\n")}))
		holds("a #\r\n")
		apptest.Call[any](a, "write_file", with(args{"content": "b 1\n", "append": true}))
		apptest.Call[any](a, "edit_file", with(args{"old": c.letter, "new": c.letter + "!"}))
		apptest.Call[any](a, "cfg.set_cvar", with(args{"cvar": "b", "value": c.letter}))
		holds("a #!\r\nb \"#\"\r\n")
		value := apptest.Call[files.CfgCvar](a, "cfg.get_cvar", with(args{"cvar": "b"})).Value
		if found := search(a, with(args{"pattern": c.letter})); *value != c.letter || found.Total != 2 || found.Skipped != nil {
			t.Errorf("in %s the value is %q, and a search gives %+v", c.encoding, *value, found)
		}
		opened := apptest.Call[files.OpenedFile](a, "files.open", with(args{}))
		apptest.Call[any](a, "files.save", with(args{"version": opened.Version, "content": strings.Replace(opened.Content, "!", "?", 1)}))
		holds("a #?\r\nb \"#\"\r\n")
	}
}

func TestAWrongEncodingChangesNothing(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	for _, c := range []struct{ text, encoding, typed, cause string }{
		{"a", "ansi", "b", "encoding: must be an encoding that browsers know"},
		{"a", "iso-2022-kr", "b", "encoding: must be"},
		{"a", "windows-1252", "ж", "windows-1252 has no U+0436"},
		{"a\n\x81 ", "shift_jis", "b", "line 2 holds bytes that are not shift_jis"},
		{"\xFF\xFEa\x00", "", "b", "utf-16le"},
		{"\xFE\xFF\x00a", "utf-16", "b", "other byte order"},
	} {
		path := a.Plant("cfg/a.cfg", c.text)
		a.Refuses("edit_file", args{"path": path, "encoding": c.encoding, "old": "a", "new": c.typed}, router.BadRequest, c.cause)
		a.FileIs(path, c.text)
	}
}
