package audit

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type everyKind struct {
	rigInput
	Command  string        `json:"command" audit:"command"`
	Misspelt string        `json:"misspelt" audit:"lenght"`
	Password string        `json:"password"`
	Cvar     string        `json:"cvar"`
	Value    *string       `json:"value,omitempty"`
	Dirs     []string      `json:"dirs"`
	Confirm  bool          `json:"confirm"`
	Payload  router.Object `json:"payload"`
}

func redact(raw string) string {
	r := redaction{mask: secret.NewMask("from-the-config")}
	return string(must(json.Marshal(r.input(rulesOf(reflect.TypeFor[everyKind]()), json.RawMessage(raw)))))
}

var redactions = map[string]string{
	``: `{}`,
	`{"name":"a","dirs":["x","y"],"confirm":true}`: `{"confirm":true,"dirs":["x","y"],"name":"a"}`,
	`{"source":"hunter2"}`:                         `{"source":"[7 bytes]"}`,
	`{"source":["hunter2"]}`:                       `{"source":"[11 bytes]"}`,
	`{"misspelt":"hunter2"}`:                       `{"misspelt":"[7 bytes]"}`,
	`{"password":"hunter2"}`:                       `{"password":"[7 bytes]"}`,
	`{"name":"void f() {\n}"}`:                     `{"name":"[12 bytes]"}`,
	`{"name":"sv_password hunter2"}`:               `{"name":"sv_password [7 bytes]"}`,
	`{"name":"x from-the-config"}`:                 `{"name":"x [15 bytes]"}`,
	`{"command":"sv_password hunter2; quit"}`:      `{"command":"sv_password [7 bytes]; quit"}`,
	`{"command":["sv_password","hunter2"]}`:        `{"command":"[25 bytes]"}`,

	`{"cvar":"sv_gravity","value":"800"}`:       `{"cvar":"sv_gravity","value":"800"}`,
	`{"cvar":"SV_Password","value":"hunter2"}`:  `{"cvar":"SV_Password","value":"[7 bytes]"}`,
	`{"name":"rcon_password","value":1234}`:     `{"name":"rcon_password","value":"[4 bytes]"}`,
	`{"cvr":"rcon_password","value":"hunter2"}`: `{"(unread)":"[16 bytes]","value":"[7 bytes]"}`,

	`{"Source":"hunter2"}`: `{"(unread)":"[13 bytes]"}`,
	`{"hunter2":1}`:        `{"(unread)":"[8 bytes]"}`,
	`{"source":"hunter2`:   `{"(unread)":"[18 bytes]"}`,
	`["hunter2"]`:          `{"(unread)":"[11 bytes]"}`,

	`{"payload":{"op":"load","name":"a","count":76561197960287930}}`: `{"payload":{"count":76561197960287930,"name":"a","op":"load"}}`,
	`{"payload":{"text":"hunter2","in":[{"x":"hunter2"}]}}`:          `{"payload":{"in":[{"x":"[7 bytes]"}],"text":"[7 bytes]"}}`,
	`{"payload":{"token":1234}}`:                                     `{"payload":{"token":"[4 bytes]"}}`,
	`{"payload":{"command":"sv_password hunter2"}}`:                  `{"payload":{"command":"sv_password [7 bytes]"}}`,
	`{"payload":"{\"command\":\"sv_password hunter2\"}"}`:            `{"payload":{"command":"sv_password [7 bytes]"}}`,
	`{"payload":"sv_password hunter2"}`:                              `{"payload":"[19 bytes]"}`,
}

func TestRedaction(t *testing.T) {
	for raw, want := range redactions {
		if got := redact(raw); got != want {
			t.Errorf("%s\n got %s\nwant %s", raw, got, want)
		}
	}
}

func TestLargeInputsAreRecordedAsTheirLength(t *testing.T) {
	for raw, want := range map[string]string{
		`{"name":"` + strings.Repeat("x", 2000) + `"}`:       `{"name":"[2000 bytes]"}`,
		`{"dirs":[` + strings.Repeat(`"x",`, 5000) + `""]}`:  `{"dirs":"[20004 bytes]"}`,
		`{"dirs":[` + strings.Repeat(`"\n",`, 1000) + `""]}`: `{"(unread)":"[5013 bytes]"}`,
	} {
		if got := redact(raw); got != want {
			t.Errorf("got %.80s, want %s", got, want)
		}
	}
}

func FuzzRedaction(f *testing.F) {
	for raw := range redactions {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		if got := redact(raw); len(got) > maxInputBytes || strings.Contains(got, "from-the-config") {
			t.Errorf("%q is recorded as %q", raw, got)
		}
	})
}
