package profile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/frames"
)

// printed is the engine's report of 660 frames.
func printed(scopes ...Scope) string {
	var table strings.Builder
	for _, s := range scopes {
		fmt.Fprintf(&table, "  %52.52s%12d%12.3f%12.3f%7.2f%12.3f%7.2f%12.3f%12.3f%12.3f%12.3f\r\n", s.Name, s.Calls, 1., s.TotalMs, 2., s.OwnMs, 3., 4., 5., 6., s.PeakMs)
	}
	return "******** BEGIN VPROF REPORT ********\n660 frames sampled for 9.97 seconds\n" +
		"-- Profile scopes sorted by time (including children) --\n  Scope  Calls Calls/Frame\n" + table.String() +
		"-- Profile scopes sorted by peak --\n" + table.String() + "******** END VPROF REPORT ********\n"
}

func TestVerdict(t *testing.T) {
	timed := func(p50, longest, late float64) *Frames {
		return &Frames{Times: frames.Times{Count: 660, P50Ms: p50, MaxMs: longest}, TickMs: 15, LateMs: late}
	}
	idle := Scope{"idle.smx::OnGameFrame", 660, 2, 2, 0.1}
	var many []Scope
	for i := range 10 {
		many = append(many, Scope{fmt.Sprintf("p%d.smx::OnGameFrame", i), 660, 660, 660, 1.2})
	}
	for name, c := range map[string]struct {
		frames *Frames
		scopes []Scope
		cause  Cause
		text   string
	}{
		"a slow timer":              {timed(15, 315, 900), []Scope{{"[TF2] Big Hats.smx::.3568.Save", 3, 900, 900, 300}}, Spike, "[TF2] Big Hats.smx causes spikes: Save took up to 300 ms"},
		"a rare slow frame hook":    {timed(15, 615, 1800), []Scope{{"a.smx::OnGameFrame", 660, 1800, 1800, 600}}, Spike, "a.smx causes spikes"},
		"a steady cost":             {timed(15, 16, 0), []Scope{{"a.smx::OnGameFrame", 660, 3300, 3300, 6}}, Steady, "5.0 ms of each 15 ms tick"},
		"steady and once disturbed": {timed(15, 130, 115), []Scope{{"a.smx::OnGameFrame", 660, 3300, 3300, 120}}, Steady, "a.smx is a steady cost"},
		"a callee's spike":          {timed(15, 315, 300), []Scope{{"a.smx::OnGameFrame", 660, 20, 320, 300}, {"b.smx::.8.Native", 1, 300, 300, 300}}, Spike, "b.smx causes"},
		"traces":                    {timed(15, 16, 0), []Scope{{"a.smx::OnGameFrame", 660, 100, 6600, 11}}, Steady, "a.smx keeps the engine busy"},
		"many small costs":          {timed(15, 16, 0), many, Spread, "together the plugins take 10.0 ms"},
		"an engine that stalls":     {timed(15, 900, 885), []Scope{{"CEngine::Frame", 660, 900, 900, 890}}, Engine, "no plugin's"},
		"an engine that is slow":    {timed(25, 28, 0), nil, Engine, "most frames take 25 ms"},
		"no lag":                    {timed(15, 17, 0), nil, None, "the longest frame took 17 ms"},
		"no frame times":            {nil, nil, None, "the engine may have"},
	} {
		run := Run{Frames: c.frames, Report: parseReport(printed(append(c.scopes, idle)...))}
		cause, text := run.Verdict(run.Report.Plugins(nil))
		if cause != c.cause || !strings.Contains(text, c.text) || strings.Count(text, ".smx") > 1 {
			t.Errorf("%s: %s: %s", name, cause, text)
		}
	}
}

func TestNamesThatTheReportCuts(t *testing.T) {
	long := strings.Repeat("x", 60) + ".smx"
	report := parseReport(printed(Scope{long + "::OnGameFrame", 1, 3, 3, 3}, Scope{"hats.smx::OnMapStart", 1, 2, 2, 2}, Scope{strings.Repeat("C", 60) + "::Think", 1, 9, 9, 9}))
	got := report.Plugins([]string{long, "fun/hats.smx"})
	if len(got) != 2 || got[0].Plugin != long || got[1].Plugin != "fun/hats.smx" || got[1].Ms != 2 {
		t.Errorf("%+v", got)
	}
}

func TestAReportThatEndsInARow(t *testing.T) {
	text := printed(Scope{"a.smx::A", 1, 3, 3, 3}, Scope{"b.smx::B", 1, 2, 2, 777})
	if report := parseReport(text[:strings.Index(text, "777")+1]); report.Whole || len(report.Scopes) != 1 {
		t.Errorf("%+v", report)
	}
	if report := parseReport(text); !report.Whole || len(report.Scopes) != 2 || report.Frames != 660 {
		t.Errorf("%+v", report)
	}
}
