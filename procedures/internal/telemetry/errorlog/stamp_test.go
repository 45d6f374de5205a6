package errorlog

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestEveryStampGivesItsEntriesAndTheirTime(t *testing.T) {
	t.Parallel()
	local := func(day, hour, minute, second int) time.Time {
		return time.Date(2026, time.March, day, hour, minute, second, 0, time.Local)
	}
	day, at := local(4, 0, 0, 0), local(4, 15, 6, 7) // 03/04 can be read both ways
	for text, want := range map[string]stamp{
		"03/04/2026 - 15:06:07":             {at: at},
		"04/03/2026 - 15:06:07":             {at: at},
		"04.03.26 15:06:07":                 {at: at},
		"2026-03-04T15:06:07":               {at: at},
		"Wed Mar  4 15:06:07 2026":          {at: at},
		"Wednesday, 4 March 2026: 15:06:07": {at: at},
		"4 mars 2026 15:06:07 CET":          {at: at},
		"[2026-03-04] [15:06:07]":           {at: at},
		"03/04/26 3:06:07 PM":               {at: at},
		"03/04/26 12:06:07 am":              {at: local(4, 0, 6, 7)},
		"15:06:07":                          {at: at},
		"15:06:07 04/03":                    {at: at},
		"04-03-2026 15.06.07":               {at: at},
		"20260304_150607":                   {at: at},
		"1772636767":                        {at: time.Unix(1772636767, 0)},
		"2026-03-04 15:06:07 -0930":         {at: time.Date(2026, time.March, 5, 0, 36, 7, 0, time.UTC)},
		"05/03/2026 - 00:00:00":             {at: local(5, 0, 0, 0)},
		"28/03/2026 - 15:06:07":             {at: local(28, 15, 6, 7)},
		"03/09/2026 - 15:06:07":             {at: local(9, 15, 6, 7), guessed: true},
		"04/03/2026 15:06":                  {at: local(4, 15, 6, 59), guessed: true},
		"2026-03-04":                        {at: local(4, 23, 59, 59), guessed: true},
		"week 10":                           {at: local(4, 23, 59, 59), guessed: true},
	} {
		usual := noon.Format(stampLayout)
		log := strings.ReplaceAll(stamped(noon, "SourceMod error session started")+thrown(noon, "a", "at 10:30: x")+stamped(noon, "[b.smx] y: z"), usual, "L "+text+":")
		entries := []Entry{thrownEntry("a", "at 10:30: x"), {Plugin: "b.smx", Message: "y: z"}}
		for i := range entries {
			entries[i].At, entries[i].TimeGuessed = want.at, want.guessed
		}
		var got []Entry
		for r := range (&parser{day: day}).records(log) {
			got = append(got, r.Entry)
		}
		if diff := cmp.Diff(entries, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
		if exceptions, _ := ParseConsole(log); len(exceptions) != 1 || exceptions[0].Line != 7 {
			t.Errorf("%s on the console: %+v", text, exceptions)
		}
	}
}

func TestAStampThatTellsNoTimeHidesNoErrorFromSince(t *testing.T) {
	inGame(t, func(t *testing.T, g *game) {
		g.log("L today: [a.smx] x\n")
		g.sync()
		if got := g.List(Filter{Since: noon}).Groups; len(got) != 1 || !got[0].TimeGuessed || !got[0].LastAt.Equal(noon) {
			t.Errorf("got %+v", got)
		}
	})
}
