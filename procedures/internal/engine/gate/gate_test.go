package gate

import (
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	for line, want := range map[string]string{
		`echo hi; quit`:                    "quit",
		`"quit"`:                           "quit",
		`QUIT`:                             "quit",
		"echo a\nquit":                     "quit",
		"echo a\r\n\t quit":                "quit",
		`sm_rcon quit`:                     "quit",
		`sm_rcon sm_rcon "quit"`:           "quit",
		`sm_rcon "echo a; quit"`:           "quit",
		`sm_rcon sv_password ""`:           "sv_password",
		`sm_cvar sv_password x`:            "sv_password",
		`sm_cvar mp_restartgame 1`:         "mp_restartgame",
		`sm_resetcvar rcon_password`:       "rcon_password",
		`toggle sv_password a b`:           "sv_password",
		`sv_password ""`:                   "sv_password",
		`alias a quit`:                     "quit",
		`alias a "echo x; kickall"`:        "kickall",
		`changelevel x`:                    "changelevel",
		"say \"a\nquit":                    "quit",
		`say "a\"; quit`:                   "quit",
		`echo "//"; quit`:                  "quit",
		`quit(now)`:                        "quit",
		`banid 0 [U:1:2]`:                  "banid",
		`sm plugins UNLOAD_ALL`:            "sm",
		`meta unload 1`:                    "meta",
		`META Clear`:                       "meta",
		`meta pause 1`:                     "meta",
		`plugin_unload 0`:                  "plugin_unload",
		`sm exts unload 3`:                 "sm",
		`sm_rcon sm exts reload 3`:         "sm",
		`tf_mvm_popfile mvm_decoy`:         "tf_mvm_popfile",
		`nav_generate`:                     "nav_generate",
		`disconnect`:                       "disconnect",
		`sm_slay @all`:                     "sm_slay",
		`sm_burn "@!me" 10`:                "sm_burn",
		`meta`:                             "",
		`meta list`:                        "",
		`sm exts list`:                     "",
		`tf_mvm_popfile`:                   "",
		`sm_slay #4`:                       "",
		`sm_who @all`:                      "",
		`say "gg; quit"`:                   "",
		`say "gg; quit`:                    "",
		`echo hi // x; quit`:               "",
		`maps *`:                           "",
		`status`:                           "",
		`echo quit`:                        "",
		`sv_password`:                      "",
		`sm_cvar sv_password`:              "",
		`sm_cvar hostname "a; quit"`:       "",
		`alias quit_soon "echo not today"`: "",
		`alias`:                            "",
		`sm plugins list`:                  "",
		``:                                 "",
	} {
		finding, found := Check(line)
		if finding.Command != want || found != (want != "") {
			t.Errorf("Check(%q) = %q, %v; want %q", line, finding.Command, found, want)
		}
		if found && !strings.HasPrefix(finding.Reason, want+" ") {
			t.Errorf("Check(%q) gives the reason %q, which does not name %s", line, finding.Reason, want)
		}
	}
}

func TestDocumentedCommandsAreGated(t *testing.T) {
	for name := range strings.FieldsSeq(`quit exit restart _restart map changelevel kick kickall ban addip exec
		mp_restartgame mp_restartround rcon_password sv_password kickid banid banip changelevel2 sm_kick sm_ban sm_map sm_execcfg`) {
		if _, found := Check(name + " 1"); !found {
			t.Errorf("%s needs no confirmation", name)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{`say "a`, `echo // x`, `alias a "sm_rcon b"`, `sm_cvar`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, before string) {
		if strings.Contains(before, "\x00") {
			t.Skip("the engine reads no further than a NUL")
		}
		if _, found := Check(before + "\nquit"); !found {
			t.Errorf("%q hides a quit on the next line", before)
		}
	})
}

func TestWrappersNestOnlySoDeep(t *testing.T) {
	for _, wrapper := range []string{"rcon ", "sm_rcon alias a ", "sm_cvar "} {
		if _, found := Check(strings.Repeat(wrapper, 2) + "status"); found {
			t.Errorf("%q twice needs a confirmation", wrapper)
		}
		if finding, found := Check(strings.Repeat(wrapper, 60) + "status"); !found || !strings.Contains(finding.Reason, "too deep") {
			t.Errorf("%q 60 times gives %+v", wrapper, finding)
		}
	}
}
