package testrun

import (
	"fmt"
	"strings"
	"testing"
)

func reply(from int, records ...string) string {
	var text strings.Builder
	text.WriteString(`L 01/02/2026 - 03:04:05: rcon from "127.0.0.1:1": command "cmd 0 -1"` + "\n")
	for i, record := range records[from:] {
		fmt.Fprintf(&text, "cmd: %d %s\r\n", from+i, record)
	}
	return text.String() + fmt.Sprintf("cmd: has %d\n", len(records))
}

func TestAReplyThatIsCutAnywhereChangesNoVerdict(t *testing.T) {
	records := []string{"start 0", "out cmd: 2 pass 0\x1e", "why sums FAIL: 1 should be 2", "fail 15", "start 1", "pass 120"}
	want := fmt.Sprint([]progress{{ended: true, ms: 15, output: "cmd: 2 pass 0\n", why: "sums: 1 should be 2"}, {ended: true, passed: true, ms: 120}})
	whole := reply(0, records...)
	for cut := range len(whole) {
		j := journal{command: "cmd"}
		j.read(whole[:cut])
		if j.ended() == 2 && !strings.Contains(whole[:cut], "pass 120\r\n") {
			t.Fatalf("both tests have ended after %q", whole[:cut])
		}
		if !j.read(reply(j.records, records...)) || fmt.Sprint(j.tests) != want {
			t.Fatalf("cut at %d: %+v", cut, j.tests)
		}
	}
}

func FuzzJournal(f *testing.F) {
	f.Add(reply(0, "start 0", "wait 0", "at 3 a.sp", "pass 1"))
	f.Add("Unknown command \"cmd\"\ncmd: 0 pass 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		j := journal{command: "cmd"}
		j.read(text)
		if j.ended() > strings.Count(text, " start") {
			t.Errorf("a test that never started has ended: %+v", j.tests)
		}
	})
}
