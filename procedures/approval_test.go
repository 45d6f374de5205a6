package procedures_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func appNeedingApproval(t *testing.T) (*apptest.App, *plugintest.Simulator) {
	t.Helper()
	config := apptest.Config(t)
	config.Approval = "person"
	game := apptest.Simulate(t, &config.ServerConfig, plugin.ViaRCON)
	app := apptest.Start(t, config)
	app.AwaitCarrier(plugin.ViaRCON)
	return app, game
}

func putCfg(t *testing.T, app *apptest.App, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(app.Config.Paths.GameRoot, "cfg", name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

type gated struct {
	OK, RequiresConfirmation bool
	Hint, Command            string
	question                 string
}

// asAgent makes a call through a door whose person gives this answer.
func asAgent(t *testing.T, app *apptest.App, path, input string, answer router.Answer) (result gated) {
	t.Helper()
	ctx := router.WithAsker(router.WithCaller(t.Context(), app.Caller), func(question string) router.Answer {
		result.question = question
		return answer
	})
	output, err := app.Router().Call(ctx, path, []byte(input))
	if err == nil {
		err = json.Unmarshal(output, &result)
	}
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return result
}

func TestEveryGatedToolWaitsForAPerson(t *testing.T) {
	t.Parallel()
	app, game := appNeedingApproval(t)
	game.Join(501, 2, "Bob\u202e")
	putCfg(t, app, "match.cfg", "echo start\nexec inner\n")
	putCfg(t, app, "inner.cfg", "mp_restartgame 3\n")
	for _, tt := range []struct{ path, input, command, alsoShown string }{
		{"rcon_exec", `"command":"echo a; mp_restartgame 1"`, "echo a; mp_restartgame 1", ""},
		{"send_intent", `"action":"console","payload":{"command":"mp_restartgame 2"}`, "mp_restartgame 2", ""},
		{"cvar.set", `"name":"sv_password","value":"scrim"`, "scrim", ""},
		{"cfg.exec", `"name":"match"`, "match.cfg", "match.cfg:1: echo start\ninner.cfg:1: mp_restartgame 3"},
		{"moderate", `"action":"kick","steamid":"[U:1:501]"`, "kickid", `The player is "Bob\u202e", [U:1:501].`},
	} {
		sent := func() bool {
			return slices.ContainsFunc(game.Commands(), func(line string) bool {
				return strings.Contains(line, strings.TrimPrefix(tt.command, "echo a; "))
			})
		}
		for answer, hint := range map[router.Answer]string{
			router.Pending: "being asked", router.Declined: "did not approve", router.Unreachable: "in the panel, at http://127.0.0.1:27180/",
		} {
			got := asAgent(t, app, tt.path, `{"confirm":true,`+tt.input+`}`, answer)
			if got.OK || !got.RequiresConfirmation || !strings.Contains(got.Hint, hint) || sent() {
				t.Errorf("%s, %s: got %+v, sent %t", tt.path, answer, got, sent())
			}
			if entry := app.LastAudited(); entry.Approval != answer || entry.Outcome != "preview" {
				t.Errorf("%s, %s: audited as %+v", tt.path, answer, entry)
			}
		}

		got := asAgent(t, app, tt.path, `{`+tt.input+`}`, router.Approved)
		if !got.OK || !sent() || app.LastAudited().Approval != router.Approved {
			t.Errorf("%s, approved: got %+v, sent %t, audited as %+v", tt.path, got, sent(), app.LastAudited())
		}
		for _, shown := range []string{`game server "default"`, tt.command, tt.alsoShown} {
			if !strings.Contains(got.question, shown) {
				t.Errorf("%s: %q is not in the question:\n%s", tt.path, shown, got.question)
			}
		}
	}
}

func TestAPersonIsAskedOnlyWhatTheyCanSee(t *testing.T) {
	t.Parallel()
	app, _ := appNeedingApproval(t)
	hidden := asAgent(t, app, "rcon_exec", `{"command":"say \u202ehi; quit"}`, router.Declined)
	if !strings.Contains(hidden.question, `"say \u202ehi; quit"`) {
		t.Errorf("the question is %s", hidden.question)
	}
	putCfg(t, app, "long.cfg", strings.Repeat("echo filler\n", 1000)+"quit\n")
	if got := asAgent(t, app, "cfg.exec", `{"name":"long"}`, router.Approved); got.OK || got.question != "" || !strings.Contains(got.Hint, "panel") {
		t.Errorf("a long file got %+v", got)
	}
}

func TestNobodyIsAskedWithoutNeed(t *testing.T) {
	t.Parallel()
	const restart = `{"command":"mp_restartgame 1","confirm":true}`
	app, _ := appNeedingApproval(t)
	usual, _ := apptest.Simulated(t, plugin.ViaRCON)
	for what, got := range map[string]gated{
		"a harmless command":     asAgent(t, app, "rcon_exec", `{"command":"echo hi"}`, router.Declined),
		"the panel":              apptest.Call[gated](app, "rcon_exec", restart),
		"without the config key": asAgent(t, usual, "rcon_exec", restart, router.Declined),
	} {
		if !got.OK || got.question != "" {
			t.Errorf("%s: got %+v", what, got)
		}
	}
}

func TestAMisspeltApprovalIsRefused(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.Approval = "human"
	if _, err := procedures.Open(t.Context(), config, procedures.Options{}); err == nil || !strings.Contains(err.Error(), `approval: must be "person"`) {
		t.Errorf("got %v", err)
	}
}
