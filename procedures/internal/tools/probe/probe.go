// Package probe is `doctor --deep`: it tries on a running game each thing that our tests
// can only imitate. It changes nothing that a player could notice.
//
// Its result is meant for a public bug report. So it holds only our own words, counts
// and versions, and what the game printed goes through [shapeOf].
package probe

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/profile"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Tools are the checks, with the parts of one game server that they use.
type Tools struct {
	link     *plugin.Link
	profiler *profile.Profiler
	files    gamefs.FS
	cfgDir   string
	filesVia string
}

// New returns the checks of one server.
func New(s *game.Server) Tools {
	t := Tools{link: s.Link, profiler: s.Profiler, files: s.FS, cfgDir: s.Paths.Cfg, filesVia: "disk"}
	if s.Login != nil {
		t.filesVia = s.Login.Scheme
	}
	return t
}

type probeInput struct{ game.Target }

type Findings struct {
	OK     bool      `json:"ok" jsonschema_description:"The game answered, and no check failed."`
	Setup  string    `json:"setup" jsonschema_description:"The versions, and how the game is reached."`
	Checks []Finding `json:"checks"`
}

type Finding struct {
	Name   string   `json:"name"`
	Status string   `json:"status" jsonschema_description:"ok, fail, or skip if it could not be tried in full."`
	Detail string   `json:"detail"`
	Shape  []string `json:"shape,omitempty" jsonschema_description:"What the game printed, with N for each number and x for each word that is not the engine's."`
}

const statusFail = "fail"

func passed(format string, args ...any) Finding {
	return Finding{Status: "ok", Detail: fmt.Sprintf(format, args...)}
}

func skipped(format string, args ...any) Finding {
	return Finding{Status: "skip", Detail: fmt.Sprintf(format, args...)}
}

func failed(printed, format string, args ...any) Finding {
	return Finding{Status: statusFail, Detail: fmt.Sprintf(format, args...), Shape: shapeOf(printed)}
}

// unanswered leaves out the error's text, which names addresses.
func unanswered(command string, err error) Finding {
	if errors.Is(err, plugin.ErrUnreachable) {
		return failed("", "The game could not be reached for `%s`.", command)
	}
	return failed("", "`%s` was sent, and no whole answer came.", command)
}

// A trial is one round of the checks.
type trial struct {
	Tools
	status plugin.Status
}

func (t Tools) Check(ctx context.Context, _ probeInput) (Findings, error) {
	r := trial{t, t.link.Status(ctx)}
	out := Findings{OK: true, Setup: r.setup()}
	if r.status.Via != plugin.ViaRCON && r.status.Via != plugin.ViaSocket {
		out.OK, out.Checks = false, []Finding{{Name: "game", Status: statusFail, Detail: "It does not answer, so nothing was tried."}}
		return out, ctx.Err()
	}
	checks := []struct {
		name string
		run  func(context.Context) Finding
	}{
		{"console over RCON", r.overRCON(checkConsole)},
		{"long RCON reply", r.overRCON(checkLongReply)},
		{"console capture", r.overSocket(checkConsole)},
		{"long capture", r.overSocket(checkLongReply)},
		{"status", r.checkStatus},
		{"listid", r.checkBanList},
		{"cfg with a BOM", r.checkBOM},
		{"profiler", r.checkProfiler},
	}
	for n, check := range checks {
		router.ReportProgress(ctx, router.Progress{Done: float64(n), Total: float64(len(checks)), Message: "Checking: " + check.name})
		found := check.run(router.WithProgress(ctx, nil))
		if ctx.Err() != nil { // a check that was cut short says nothing of the game
			return Findings{}, ctx.Err()
		}
		found.Name = check.name
		out.OK, out.Checks = out.OK && found.Status != statusFail, append(out.Checks, found)
	}
	return out, nil
}

var plainVersion = regexp.MustCompile(`^[\w.+-]{1,40}$`)

func (r trial) setup() string {
	told := func(version string) string {
		if plainVersion.MatchString(version) {
			return version
		}
		return "unknown"
	}
	s := r.status
	return fmt.Sprintf("game %s, SourceMod %s, bridge plugin %s; RCON %t, socket %t, hibernating %t; files by %s",
		told(s.Game), told(s.SourceModVersion), told(s.PluginVersion), s.RCON, s.Socket, s.Hibernating, r.filesVia)
}

// newWord returns a word that nothing else prints.
func newWord() string { return "mcp" + rand.Text()[:13] }
