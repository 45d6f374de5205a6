package probe

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/frames"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/profile"
)

func TestAReportIsHeldAgainstTheFrames(t *testing.T) {
	for _, c := range []struct {
		scope  string
		frames int
		want   string
	}{
		{"hats.smx::OnGameFrame", 136, "ok "},
		{"SV_Frame", 136, "fail The report has 1 rows, and none of them is a plugin's"},
		{"hats.smx::OnGameFrame", 9000, "fail The report counts 9000 frames, and the bridge plugin 130"},
	} {
		got := judgeReport(profile.Run{
			Frames: &profile.Frames{Times: frames.Times{Count: 130}},
			Report: profile.Report{Frames: c.frames, Scopes: []profile.Scope{{Name: c.scope}}},
		})
		if !strings.HasPrefix(got.Status+" "+got.Detail, c.want) {
			t.Errorf("%+v gives %+v", c, got)
		}
	}
}
