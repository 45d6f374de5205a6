package procedures

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// wantUntold fails if a secret is in one of errs, the app's log or a file of dataDir.
func (a *testApp) wantUntold(errs []error, secrets ...string) {
	a.t.Helper()
	places := map[string]string{"an error": fmt.Sprint(errs), "the log": a.logs.String()}
	if err := a.Close(); err != nil {
		a.t.Fatal(err)
	}
	err := filepath.WalkDir(a.config.DataDir, func(path string, file fs.DirEntry, err error) error {
		if err == nil && file.Type().IsRegular() {
			places[path] = fileText(a.t, path)
		}
		return err
	})
	if err != nil {
		a.t.Fatal(err)
	}
	for place, text := range places {
		for _, secret := range secrets {
			if at := strings.Index(text, secret); at >= 0 {
				a.t.Errorf("%s tells a secret: %q", place, text[max(0, at-120):at+len(secret)])
			}
		}
	}
}

func TestPasswordsKeysAndTokensAreNeverTold(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	link := call[passwordLink](app, "accounts.create", args{"name": "ops", "role": "admin"})
	key := call[createdKey](app, "keys.create", args{"name": "bot", "role": "admin"}).Key
	tab := app.newBrowser().mustSubmit("auth.set_password", args{"token": link.token(), "password": accountPassword})
	const newPassword = "another long password"
	tokens := app.config.tokens()

	errs := []error{
		tab.submit("auth.check_link", args{"token": link.token()}),
		tab.submit("auth.sign_in", args{"name": accountPassword, "password": "ops"}),
		tab.submit("auth.sign_in", args{"name": "ops", "Password": accountPassword}),
		tab.submit("auth.sign_in", args{"name": "ops", "password": []string{accountPassword}}),
		tab.submit("auth.change_password", args{"current": newPassword, "password": accountPassword}),
		tab.submit("keys.delete", args{"name": key}),
		tab.submit("keys.create", args{"name": key, "role": "viewer"}),
		tab.submit("keys.create", args{"name": "bot2", "role": "viewer", "servers": []string{key}}),
		tab.submit("accounts.create", args{"name": key, "role": "viewer"}),
		tab.submit("cfg.exec", args{"name": "a", "server": key}),
		tab.submit("read_file", args{"path": link.token()}),
		tab.submit("accounts.delete", args{"name": link.token()}),
		tab.submit("rcon_exec", args{"command": "echo " + tokens.Plugin + " " + tokens.Server}),
	}
	if i := slices.Index(errs, nil); i >= 0 {
		t.Errorf("call %d was not refused", i)
	}
	tab.mustSubmit("auth.change_password", args{"current": accountPassword, "password": newPassword})
	app.wantUntold(errs, accountPassword, newPassword, key, link.token(), tab.cookie, tokens.Plugin, tokens.Server)
}

func TestPasswordCvarsAreNeverTold(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	const password, line = "hunter2", "sm_cvar sv_password hunter2"
	var errs []error
	for _, c := range []struct {
		path  string
		input any
	}{
		{"rcon_exec", args{"command": line}},
		{"rcon_exec", args{"command": line, "confirm": true}},
		{"rcon_exec", `{"command": "` + line},
		{"send_intent", args{"action": "console", "payload": args{"command": line}}},
		{"send_intent", args{"action": "console", "payload": `{"command":"` + line + `"}`, "confirm": true}},
		{"send_intent", args{"action": "custom", "payload": args{"anything": password}}},
		{"cvar.set", args{"name": "sv_password", "value": password, "confirm": true}},
		{"cfg.set_cvar", args{"path": "a.cfg", "cvar": "rcon_password", "value": password + `"`}},
	} {
		_, err := app.try(c.path, c.input)
		errs = append(errs, err)
		if entry := app.lastAudited(); entry.Procedure != c.path || entry.ID != int64(len(errs)) {
			t.Errorf("%s gave %v, and the last entry is %+v", c.path, err, entry)
		}
	}
	app.wantUntold(errs, password)
}

// A new procedure that takes code under one of the usual names cannot forget its tag.
func TestNoProcedureHasItsCodeOrContentsAudited(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	const code = "public void OnPluginStart() {}"
	sourceIsAPath := []string{"compile", "apply_plugin"}
	var errs []error
	for _, p := range app.Router().Procedures() {
		if p.Kind() == router.KindSubscription || slices.Contains(sourceIsAPath, p.Path()) {
			continue
		}
		for _, field := range reflect.VisibleFields(p.InputType()) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if slices.Contains([]string{"source", "code", "content", "old", "new"}, name) {
				_, err := app.as("viewer").try(p.Path(), args{name: code})
				errs = append(errs, err)
			}
		}
	}
	if entry := app.lastAudited(); entry.ID != int64(len(errs)) {
		t.Errorf("%d of %d refusals were audited", entry.ID, len(errs))
	}
	app.wantUntold(errs, code)
}

// Else a viewer could try many guesses in each refused call, and see which one the mask knows.
func TestTheAuditLogConfirmsNoGuessAtASecret(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	guest, right := app.invite("guest", "viewer").now(), app.config.tokens().Server
	for path, field := range map[string]string{"rcon_exec": "command", "keys.delete": "name", "keys.create": "name", "sessions.revoke": ""} {
		var told []string
		for _, guess := range []string{right, strings.Repeat("x", len(right))} {
			input := args{cmp.Or(field, guess): guess}
			if path == "keys.create" {
				input["role"] = "viewer"
			}
			_, err := guest.try(path, input)
			entry := guest.lastAudited()
			told = append(told, strings.ReplaceAll(fmt.Sprint(err, entry.Input, entry.Reason), guess, "GUESS"))
		}
		if told[0] != told[1] {
			t.Errorf("%s tells a right guess %q, and a wrong one %q", path, told[0], told[1])
		}
	}
}

func TestLiveScratchSourceIsNeverTold(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := liveApp(t, via)
		const marker = "this line is private"
		var errs []error
		for _, body := range []string{`PrintToServer("runs");`, `ThrowError("throws");`, `does_not_compile();`} {
			line := body + " /* " + marker + " */"
			_, scratchErr := app.try("run_scratch", args{"description": "a test", "source": "public void OnPluginStart() { " + line + " }"})
			_, evalErr := app.try("eval", args{"code": line})
			errs = append(errs, scratchErr, evalErr)
		}
		call[args](app, "get_errors", nil)
		call[args](app, "kill_all_scratch", nil)
		var outcomes []string
		for _, entry := range call[activityPage](app, "activity.list", args{"procedure": "eval"}).Entries {
			outcomes = append(outcomes, string(entry.Outcome))
		}
		if !slices.Equal(outcomes, []string{"failed", "failed", "ok"}) {
			t.Errorf("eval was audited, newest first, as %v; errors: %v", outcomes, errs)
		}
		app.wantUntold(errs, marker)
	})
}
