package secret

import (
	"strings"
	"testing"
)

func TestCommand(t *testing.T) {
	mask := NewMask("from-the-config", "short")
	for line, want := range map[string]string{
		"status":                                   "status",
		"say short ;  echo hi // note":             "say short ;  echo hi // note",
		"sv_password":                              "sv_password",
		"sv_password hunter2":                      "sv_password [7 bytes]",
		`RCON_PASSWORD "hun; ter2"`:                "RCON_PASSWORD [11 bytes]",
		`"sv_password" hunter2`:                    `"sv_password" [7 bytes]`,
		`sv_password "hunter2`:                     "sv_password [8 bytes]",
		"sv_password=hunter2 x":                    "sv_password [10 bytes]",
		"sv_password hun:ter 2":                    "sv_password [9 bytes]",
		"sv_password hun//ter2":                    "sv_password [3 bytes]",
		"sm_cvar tv_relaypassword hunter2":         "sm_cvar tv_relaypassword [7 bytes]",
		"sv_setsteamaccount ABCDEF":                "sv_setsteamaccount [6 bytes]",
		"sm_addadmin a steam b z hunter2":          "sm_addadmin [19 bytes]",
		"sv_password hunter2; quit":                "sv_password [7 bytes]; quit",
		"echo a\nsv_logsecret 1234\nquit":          "echo a; sv_logsecret [4 bytes]; quit",
		"echo a // sv_password hunter2":            "echo a",
		`alias a "sv_password hunter2; quit"`:      `alias a "sv_password [7 bytes]; quit"`,
		"say from-the-config":                      "say [15 bytes]",
		"say smcp_ABCDEFGHIJKLMNOPQRSTUVWXYZ; map": "say [31 bytes]; map",
	} {
		if got := mask.Command(line); got != want {
			t.Errorf("Command(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestProse(t *testing.T) {
	mask := NewMask("from-the-config", "from-the-config-too")
	for text, want := range map[string]string{
		"the name or the password is wrong":      "the name or the password is wrong",
		`Native "Store_GetToken" was not found`:  `Native "Store_GetToken" was not found`,
		"sm_token.smx failed to load":            "sm_token.smx failed to load",
		"ran sv_password hunter2\nthen stopped":  "ran sv_password [7 bytes]\nthen stopped",
		`"rcon_password" = "hunter2"`:            `"rcon_password" = [9 bytes]`,
		"cannot log in with from-the-config-too": "cannot log in with [19 bytes]",
		"/setup#smcl_ABCDEFGHIJKLMNOP":           "/setup#[21 bytes]",
	} {
		if got := mask.Prose(text); got != want {
			t.Errorf("Prose(%q) = %q, want %q", text, got, want)
		}
	}
}

// Whatever is on the lines around it, a password that is set on a line of its own is hidden.
func FuzzCommand(f *testing.F) {
	for _, seed := range []string{"", `"`, "//", `alias a "`, "sv_password", "a;b", "\x00\xff"} {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		const password = "hunter2"
		line := before + "\nsv_password " + password + " " + after
		if got := (Mask{}).Command(line); strings.Count(got, password) >= strings.Count(line, password) {
			t.Errorf("Command(%q) = %q", line, got)
		}
	})
}

func TestAKnownSecretDoesNotSpoilACvarsName(t *testing.T) {
	if got := NewMask("password").Command("sv_password hunter2"); strings.Contains(got, "hunter2") {
		t.Errorf("got %q", got)
	}
}
