package errorlog

import (
	"strings"
	"testing"
	"time"
)

func FuzzStamp(f *testing.F) {
	for _, seed := range []string{"03/04/2026 - 12:30:45", "2026-03-04T12:30:45+0200", "Wed Mar  4 12:30:45 2026", "1772627445", "20260304-123045", "01:30 PM"} {
		f.Add("L " + seed + ": [SM] Exception reported: a")
	}
	f.Fuzz(func(t *testing.T, line string) {
		s, ok := readStamp(line, time.Date(2026, time.March, 4, 0, 0, 0, 0, time.Local))
		if ok && (!strings.HasPrefix(line, s.text) || !strings.HasSuffix(s.text, ":")) {
			t.Errorf("the stamp is %+v", s)
		}
	})
}

func FuzzFrame(f *testing.F) {
	f.Add(`[1] Line 12, C:\shop\shop.sp::Shop.Buy`)
	f.Add("[0] GetClientName")
	f.Fuzz(func(t *testing.T, text string) {
		got, call, scripted := readFrame(text)
		if !strings.HasSuffix(text, call) || got.line < 0 || got.file != "" && (!scripted || !strings.Contains(call, got.file+"::")) {
			t.Errorf("the frame is %+v, of the call %q", got, call)
		}
	})
}
