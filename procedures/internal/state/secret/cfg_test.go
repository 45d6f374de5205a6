package secret

import (
	"strings"
	"testing"
)

func TestCfgDiffHidesOnlyThePassword(t *testing.T) {
	for line, want := range map[string]string{
		`+sv_password "a"; sv_cheats 1`:                    `+sv_password [3 bytes]; sv_cheats 1`,
		"-sv_cheats 0;sv_password hunter2;log on\r\n":      "-sv_cheats 0;sv_password [7 bytes];log on\r\n",
		" \trcon_password\t\"hun; ter2\"  // ask Ann\n":    " \trcon_password\t[11 bytes]  // ask Ann\n",
		`+sv_password a; rcon_password bb; mp_timelimit 5`: `+sv_password [1 bytes]; rcon_password [2 bytes]; mp_timelimit 5`,
		`+sm_cvar tv_password hunter2; say hi`:             `+sm_cvar tv_password [7 bytes]; say hi`,
		`+alias lock "sv_password hunter2; say shut"`:      `+alias lock "sv_password [7 bytes]; say shut"`,
		`+// was: sv_password hunter2; sv_cheats 1`:        `+// was: sv_password [7 bytes]; sv_cheats 1`,
		`+log on //// rcon_password "hunter2"`:             `+log on //// rcon_password [9 bytes]`,
		"+sm_webhook https://example.com/hunter2\n":        "+sm_webhook [27 bytes]\n",
		`+sv_password=hunter2; log on`:                     `+sv_password=[7 bytes]; log on`,
		`+sv_password "hunter2; log on`:                    `+sv_password [16 bytes]`,
		`+sm_steam_key ABCDEF`:                             `+sm_steam_key [6 bytes]`,
		"+\t\"pass\"\t\"hunter2\"":                         "+\t\"pass\"\t[9 bytes]",
		"+\t//\"pass\"\t\"hunter2\"":                       "+\t//\"pass\"\t[9 bytes]",
		`+say smcp_ABCDEFGHIJKL`:                           `+say [17 bytes]`,
		`+hostname "The Secret Pub" // the password is up`: `+hostname "The Secret Pub" // the password is up`,
		`+exec my_secret.cfg now; sv_password`:             `+exec my_secret.cfg now; sv_password`,
		"--- a/my_secret.cfg\n@@ -1 +1 @@\n\n":             "--- a/my_secret.cfg\n@@ -1 +1 @@\n\n",
	} {
		if got := (Mask{}).CfgDiff(line); got != want {
			t.Errorf("CfgDiff(%q) = %q, want %q", line, got, want)
		}
	}
}

func FuzzCfgDiff(f *testing.F) {
	for _, seed := range []string{"", `"`, "//", `alias a "`, "sv_password", "a;b", "a_token=", "\x00\xff"} {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		const password = "hunter2"
		diff := " " + before + "\n+sv_password " + password + " " + after
		if got := (Mask{}).CfgDiff(diff); strings.Count(got, password) >= strings.Count(diff, password) {
			t.Errorf("CfgDiff(%q) = %q", diff, got)
		}
	})
}
