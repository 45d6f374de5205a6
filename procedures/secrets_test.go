package procedures_test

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
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// wantUntold fails if a secret is in one of errs, the app's log or a file of dataDir.
func wantUntold(a *apptest.App, errs []error, secrets ...string) {
	a.T.Helper()
	places := map[string]string{"an error": fmt.Sprint(errs), "the log": a.Logs.String()}
	if err := a.Close(); err != nil {
		a.T.Fatal(err)
	}
	err := filepath.WalkDir(a.Config.DataDir, func(path string, file fs.DirEntry, err error) error {
		if err == nil && file.Type().IsRegular() {
			places[path] = apptest.FileText(a.T, path)
		}
		return err
	})
	if err != nil {
		a.T.Fatal(err)
	}
	for place, text := range places {
		for _, secret := range secrets {
			if at := strings.Index(text, secret); at >= 0 {
				a.T.Errorf("%s tells a secret: %q", place, text[max(0, at-120):at+len(secret)])
			}
		}
	}
}

func TestPasswordsKeysAndTokensAreNeverTold(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	link := apptest.Call[accounts.PasswordLink](app, "accounts.create", args{"name": "ops", "role": "admin"})
	key := apptest.Call[accounts.CreatedKey](app, "keys.create", args{"name": "bot", "role": "admin"}).Key
	tab := app.NewBrowser().MustSubmit("auth.set_password", args{"token": apptest.LinkToken(link), "password": apptest.AccountPassword})
	const newPassword = "another long password"
	tokens := apptest.Tokens(app.Config.ServerConfig)

	errs := []error{
		tab.Submit("auth.check_link", args{"token": apptest.LinkToken(link)}),
		tab.Submit("auth.sign_in", args{"name": apptest.AccountPassword, "password": "ops"}),
		tab.Submit("auth.sign_in", args{"name": "ops", "Password": apptest.AccountPassword}),
		tab.Submit("auth.sign_in", args{"name": "ops", "password": []string{apptest.AccountPassword}}),
		tab.Submit("auth.change_password", args{"current": newPassword, "password": apptest.AccountPassword}),
		tab.Submit("keys.delete", args{"name": key}),
		tab.Submit("keys.create", args{"name": key, "role": "viewer"}),
		tab.Submit("keys.create", args{"name": "bot2", "role": "viewer", "servers": []string{key}}),
		tab.Submit("accounts.create", args{"name": key, "role": "viewer"}),
		tab.Submit("cfg.exec", args{"name": "a", "server": key}),
		tab.Submit("read_file", args{"path": apptest.LinkToken(link)}),
		tab.Submit("accounts.delete", args{"name": apptest.LinkToken(link)}),
		tab.Submit("rcon_exec", args{"command": "echo " + tokens.Plugin + " " + tokens.Server}),
	}
	if i := slices.Index(errs, nil); i >= 0 {
		t.Errorf("call %d was not refused", i)
	}
	tab.MustSubmit("auth.change_password", args{"current": apptest.AccountPassword, "password": newPassword})
	wantUntold(app, errs, apptest.AccountPassword, newPassword, key, apptest.LinkToken(link), tab.Cookie, tokens.Plugin, tokens.Server)
}

func TestPasswordCvarsAreNeverTold(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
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
		_, err := app.Try(c.path, c.input)
		errs = append(errs, err)
		if entry := app.LastAudited(); entry.Procedure != c.path || entry.ID != int64(len(errs)) {
			t.Errorf("%s gave %v, and the last entry is %+v", c.path, err, entry)
		}
	}
	wantUntold(app, errs, password)
}

func TestArgumentsThatArePassedOnAreNeverTold(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	const private = "hunter2"
	var errs []error
	for tool, arguments := range map[string]any{
		"rcon_exec":   args{"command": "sv_password " + private},
		"cvar_set":    `{"name": "sv_password", "value": "` + private + `"}`,
		"send_intent": args{"action": "console", "payload": args{"command": "rcon_password " + private}},
		"eval":        args{"code": private},
		"run_scratch": args{"description": "a test", "source": private},
		"write_file":  args{"path": "a.sp", "content": "x", "name": private},
		"no_such":     args{"name": private},
	} {
		for _, caller := range []*apptest.App{app, app.As("viewer")} {
			for _, confirm := range []bool{false, true} {
				_, err := caller.Try("on_servers", args{"servers": []string{"*"}, "tool": tool, "arguments": arguments, "confirm": confirm})
				errs = append(errs, err)
				_, err = caller.Try("schedule.set", args{"name": "a", "cron": "@daily", "tool": tool, "arguments": arguments, "confirm": confirm})
				errs = append(errs, err)
				_, err = caller.Try("schedule.set", args{"name": "a", "cron": "@daily", "tool": "on_servers", "confirm": confirm,
					"arguments": args{"servers": []string{"*"}, "tool": tool, "arguments": arguments}})
				errs = append(errs, err)
			}
		}
	}
	if entry := app.LastAudited(); entry.ID < int64(len(errs)) {
		t.Errorf("%d calls left %d entries", len(errs), entry.ID)
	}
	wantUntold(app, errs, private)
}

// A new procedure that takes code under one of the usual names cannot forget its tag.
func TestNoProcedureHasItsCodeOrContentsAudited(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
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
				_, err := app.As("viewer").Try(p.Path(), args{name: code})
				errs = append(errs, err)
			}
		}
	}
	if entry := app.LastAudited(); entry.ID != int64(len(errs)) {
		t.Errorf("%d of %d refusals were audited", entry.ID, len(errs))
	}
	wantUntold(app, errs, code)
}

// Else a viewer could try many guesses in each refused call, and see which one the mask knows.
func TestTheAuditLogConfirmsNoGuessAtASecret(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	guest, right := app.Invite("guest", "viewer").Now(), apptest.Tokens(app.Config.ServerConfig).Server
	for path, field := range map[string]string{"rcon_exec": "command", "keys.delete": "name", "keys.create": "name", "sessions.revoke": ""} {
		var told []string
		for _, guess := range []string{right, strings.Repeat("x", len(right))} {
			input := args{cmp.Or(field, guess): guess}
			if path == "keys.create" {
				input["role"] = "viewer"
			}
			_, err := guest.Try(path, input)
			entry := guest.LastAudited()
			told = append(told, strings.ReplaceAll(fmt.Sprint(err, entry.Input, entry.Reason), guess, "GUESS"))
		}
		if told[0] != told[1] {
			t.Errorf("%s tells a right guess %q, and a wrong one %q", path, told[0], told[1])
		}
	}
}

func TestLiveScratchSourceIsNeverTold(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := apptest.Live(t, via)
		const marker = "this line is private"
		var errs []error
		for _, body := range []string{`PrintToServer("runs");`, `ThrowError("throws");`, `does_not_compile();`} {
			line := body + " /* " + marker + " */"
			_, scratchErr := app.Try("run_scratch", args{"description": "a test", "source": "public void OnPluginStart() { " + line + " }"})
			_, evalErr := app.Try("eval", args{"code": line})
			errs = append(errs, scratchErr, evalErr)
		}
		apptest.Call[args](app, "get_errors", nil)
		apptest.Call[args](app, "kill_all_scratch", nil)
		var outcomes []string
		for _, entry := range apptest.Call[accounts.ActivityPage](app, "activity.list", args{"procedure": "eval"}).Entries {
			outcomes = append(outcomes, string(entry.Outcome))
		}
		if !slices.Equal(outcomes, []string{"failed", "failed", "ok"}) {
			t.Errorf("eval was audited, newest first, as %v; errors: %v", outcomes, errs)
		}
		wantUntold(app, errs, marker)
	})
}
