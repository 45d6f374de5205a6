package procedures

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func loadConfigText(t *testing.T, dir, text string) (Config, error) {
	t.Helper()
	path := filepath.Join(dir, "config.json")
	putFile(t, path, text)
	return LoadConfig(path)
}

func TestConfigDefaults(t *testing.T) {
	t.Setenv(passwordVariable, "")
	dir := t.TempDir()
	got, err := loadConfigText(t, dir, `{"socket": {"host": " ", "port": ""}, "rcon": null, "paths": {"gameRoot": ""}}`)
	if err != nil {
		t.Fatal(err)
	}

	want := Config{File: filepath.Join(dir, "config.json"), DataDir: filepath.Join(dir, "sourcemod-mcp-data"), RetentionDays: 30}
	want.Socket.Host, want.Socket.Port = "127.0.0.1", 27100
	want.RCON.Host, want.RCON.Port = "127.0.0.1", 27015
	want.HTTP.Host, want.HTTP.Port = "127.0.0.1", 27180
	want.Paths.ScratchDir = filepath.Join(dir, "scratch")
	want.Limits.CallsPerMinute = 600
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestConfigAsPeopleSaveIt(t *testing.T) {
	const clean = "{\n  \"paths\": {\"gameRoot\": \"mes serveurs/été/tf\"},\n  \"rcon\": {\"port\": 27016}\n}\n"
	dir := t.TempDir()
	want, err := loadConfigText(t, dir, clean)
	if err != nil || want.RCON.Port != 27016 || want.Paths.GameRoot != filepath.Join(dir, "mes serveurs", "été", "tf") {
		t.Fatalf("the clean file gives %+v, %v", want, err)
	}

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"BOM":            "\ufeff" + clean,
		"CRLF":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":         utf16,
		"numeric string": strings.Replace(clean, "27016", `"27016"`, 1),
		"a point":        strings.Replace(clean, "27016", "27016.0", 1),
		"notes":          strings.Replace(clean, `"rcon": {`, `"$schema": "x", "_comment": ["a"], "rcon": {"//": "a", "//": "b", `, 1),
		"trailing slash": strings.Replace(clean, "/tf", "/tf/", 1),
	} {
		got, err := loadConfigText(t, dir, text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestConfigMistakes(t *testing.T) {
	for text, want := range map[string]string{
		`{"paths": {"gameRoot": "C:\tf2\tf"}}`:                                        "paths.gameRoot: holds a control character; write a Windows path",
		"{\n\"paths\": {\"gameRoot\": \"C:\\srv\"}}":                                  "line 2: a lone backslash",
		"{\n\"retentionDays\": 3,\n\n}":                                               "line 2: a trailing comma",
		"{\n// note\n}":                                                               "line 2: a comment",
		"{\"rcon\": {\n\"pasword\": \"x\"}}":                                          "line 2: rcon.pasword: is not a setting; the keys here are host, port, password",
		`{"servers": {"eu": {"dataDir": "x"}}}`:                                       "servers.eu.dataDir: is not a setting",
		`{"rcon": {"port": 1}, "rcon": {}}`:                                           "rcon: is given twice",
		`{"rcon": {"port": "x"}}`:                                                     "rcon.port: must be a whole number",
		`{"rcon": {"port": 1.5}}`:                                                     "rcon.port: must be a whole number",
		`{"http": {"port": 65536}}`:                                                   "http.port: 65536 must be from 1 to 65535",
		`{"rcon": {"password": 1234}}`:                                                "rcon.password: must be text",
		`{"rcon": {"host": "game.example:27015"}}`:                                    "with the port in rcon.port",
		`{"tools": {"only": "eval"}}`:                                                 "tools.only: must be a list",
		`{"tools": {"readOnly": "yes"}}`:                                              "tools.readOnly: must be true or false",
		`{"http": {"publicUrl": "panel.example"}}`:                                    "http.publicUrl",
		`{"servers": {"default": {}}}`:                                                "servers.default",
		`{"servers": {"a b": {}}}`:                                                    `the name "a b"`,
		`{"servers": {"eu": {"socket": {"port": 27100}}}}`:                            "servers.eu.socket.port: 127.0.0.1:27100 is already that of socket.port",
		"{\"paths\":\n{\"gameRoot\": \"\xe9t\xe9\"}}":                                 "line 2: is not UTF-8",
		`{"servers": {"EU": {}, "eu": {}}}`:                                           "differs only in case",
		`{"maxStoreMB": 1}`:                                                           "maxStoreMB: must be from 16",
		`{"retentionDays": 9000000000000000}`:                                         "retentionDays: must be at most 36500",
		`{"rcon": {"password": "a\bc"}}`:                                              "rcon.password: holds a control character",
		`{"rcon": {"password": "a"}, "servers": {"eu": {"rcon": {"password": "b"}}}}`: "servers.eu.rcon.port: 127.0.0.1:27015 is already that of rcon.port",
		"```json\n{}\n```":                                                            "line 1: a Markdown fence",
		`{“rcon”: {}}`:                                                                "the quote “",
		"{\n\u00a0}":                                                                  "line 2: a no-break space",
		`{rcon: {}}`:                                                                  "not in double quotes",
		`[]`:                                                                          "the config: must be an object",
		`{"rcon": {`:                                                                  "line 1: unexpected end",
		" \n":                                                                         "the file is empty",
	} {
		_, err := loadConfigText(t, t.TempDir(), text)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "config.json") {
			t.Errorf("%s\n got: %v\nwant: the file's name and %s", text, err, want)
		}
	}
}

func TestFurtherServersInheritNothing(t *testing.T) {
	t.Setenv(passwordVariable, "from-the-environment")
	dir := t.TempDir()
	config, err := loadConfigText(t, dir, `{"rcon": {"port": 1, "password": "from-the-file"}, "paths": {"gameRoot": "tf"}, "servers": {"eu": {}}}`)
	if err != nil {
		t.Fatal(err)
	}
	if config.RCON.Password != "from-the-environment" {
		t.Errorf("the default server's password is %q", config.RCON.Password)
	}

	var want ServerConfig
	want.Socket.Host, want.RCON.Host, want.RCON.Port = "127.0.0.1", "127.0.0.1", 27015
	want.Paths.ScratchDir = filepath.Join(dir, "scratch-eu")
	if diff := cmp.Diff(want, config.Servers["eu"]); diff != "" {
		t.Error(diff)
	}
}

func TestWhereTheConfigIsFound(t *testing.T) {
	home, work := t.TempDir(), t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
	}
	t.Setenv(configVariable, "")
	t.Chdir(work)
	userDir, err := os.UserConfigDir()
	if err != nil {
		t.Fatal(err)
	}
	userDir = filepath.Join(userDir, "sourcemod-mcp")
	wantDays := func(named string, days int) Config {
		t.Helper()
		config, err := LoadConfig(named)
		if err != nil || config.RetentionDays != days {
			t.Fatalf("retentionDays is %d (%v), want %d", config.RetentionDays, err, days)
		}
		return config
	}

	putFile(t, filepath.Join(work, "config.json"), `{"retentionDays": 1}`)
	if config := wantDays("", 30); filepath.Dir(config.DataDir) != userDir || filepath.Dir(config.Paths.ScratchDir) != userDir {
		t.Errorf("with no file, the folders are %s and %s", config.DataDir, config.Paths.ScratchDir)
	}
	putFile(t, filepath.Join(userDir, "config.json"), `{"retentionDays": 2}`)
	wantDays("", 2)
	putFile(t, filepath.Join(home, "named.json"), `{"retentionDays": 3}`)
	t.Setenv(configVariable, filepath.Join(home, "named.json"))
	wantDays("", 3)
	wantDays("config.json", 1)

	if _, err := LoadConfig("missing.json"); err == nil || !strings.Contains(err.Error(), "missing.json") {
		t.Errorf("a missing config that was named gives %v", err)
	}
}

func FuzzDecodeConfig(f *testing.F) {
	for _, seed := range []string{`{}`, `{"servers":{"a":{"rcon":{"port":"1"}}}}`, `{"tools":{"only":["a",]}}`, `"\`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		err := decodeConfig(data, new(Config))
		if err != nil && !strings.HasPrefix(err.Error(), "line ") && !strings.Contains(err.Error(), "empty") {
			t.Errorf("the error names no line: %v", err)
		}
	})
}

func putFile(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}
