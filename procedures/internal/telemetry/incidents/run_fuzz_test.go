package incidents

import (
	"testing"
	"time"
)

func FuzzParseRuns(f *testing.F) {
	f.Add("69a8263500c0ffee -1 playing ctf_2fort\r\n69a8263600c0ffee 99999999999999999999 quit\n69a82637")
	f.Fuzz(func(t *testing.T, text string) {
		// Whatever a crash left of the lines before it, the next one is read whole.
		runs := parseRuns(text+"\n69a8263500c0ffee 12 loading cp_badlands\r\n", 0)
		want := run{ID: "69a8263500c0ffee", StartedAt: time.Unix(0x69a82635, 0), ConsoleBytes: 12, Phase: loading, Map: "cp_badlands"}
		if len(runs) == 0 || runs[len(runs)-1] != want {
			t.Errorf("the runs are %+v", runs)
		}
	})
}
