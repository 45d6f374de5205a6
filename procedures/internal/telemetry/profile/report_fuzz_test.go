package profile

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzParseReport(f *testing.F) {
	const start = "******** BEGIN VPROF REPORT ********\n66 frames sampled for 1.00 seconds\n" + tableHeading + " time --\n"
	f.Add(start + " hats.smx::OnGameFrame 66 1.000 12.500 1.25% -0.001 1.20% 0.189 0.189 0.180 0.900\n******** END VPROF REPORT ********\n")
	f.Add(start + "a 99999999999999999999 1 " + strings.Repeat("9", 400) + " 1% 1 1% 1 1 1 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		report := parseReport(text)
		if _, err := json.Marshal(report); err != nil || report.Frames < 0 {
			t.Errorf("%v: %+v", err, report)
		}
		for _, scope := range report.Scopes {
			if file, _, ok := splitScope(scope.Name, []string{"hats.smx", "fun/hats.smx"}); ok && file == "" || scope.Calls < 0 || scope.OwnMs < 0 {
				t.Errorf("%+v is of the plugin %q", scope, file)
			}
		}
	})
}
