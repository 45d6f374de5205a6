package errorlog

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
)

const day = 24 * time.Hour

func TestSearchReachesEveryLogAndCountsEachErrorOnce(t *testing.T) {
	inGame(t, func(t *testing.T, g *game) {
		for n := range 6 {
			g.throw("a", "daily")
			g.throw("b", fmt.Sprint(n))
			time.Sleep(day)
		}
		g.restart()
		g.throw("a", "daily")
		g.expect("5×1 daily×2", "daily")

		reported := []Report{{Entry: Entry{At: noon.Add(2*day + time.Hour), Plugin: "c", Message: "reported"}, Count: 3}}
		for want, filter := range map[string]Filter{
			"5×1 daily×2":     {},
			"daily×2":         {Since: time.Now()},
			"4×1 5×1 daily×3": {Since: noon.Add(4 * day)},
			"0×1 1×1 2×1 reported×3 3×1 4×1 5×1 daily×7": {Since: noon.AddDate(-10, 0, 0)},
			"daily×7":         {Since: noon, Plugin: "a.smx"},
			"reported×3":      {Since: noon, Plugin: "c.smx"},
			"0×1 daily×2 1×1": {Until: noon.Add(day)},
			"daily×1 5×1":     {Since: noon.Add(5 * day), Until: noon.Add(5 * day)},
		} {
			if got := g.Search(t.Context(), filter, reported); summary(got.Groups) != want || got.Fault != nil || got.CutAt != "" {
				t.Errorf("%+v gives %q (%v), want %q", filter, summary(got.Groups), got.Fault, want)
			}
		}
		if got := g.Search(t.Context(), Filter{Since: noon, Plugin: "a.smx"}, nil).Groups[0]; !got.FirstAt.Equal(noon) || !got.LastAt.Equal(noon.Add(6*day)) {
			t.Errorf("the group runs from %v to %v", got.FirstAt, got.LastAt)
		}
	})
}

func TestSearchSaysWhereItStoppedAndUntilGoesOn(t *testing.T) {
	inGame(t, func(t *testing.T, g *game) {
		g.throw("a", "first")
		time.Sleep(time.Hour)
		flood := stamped(time.Now(), "[b.smx] "+strings.Repeat("x", 2000))
		g.log(strings.Repeat(flood, MaxSearch/len(flood)+1))
		time.Sleep(3 * day)
		g.restart()
		g.sync()
		if got := g.Search(t.Context(), Filter{Since: noon, Plugin: "a.smx"}, nil); len(got.Groups) != 0 || got.CutAt != NameFor(noon) {
			t.Errorf("got %+v", got)
		}
		if got := g.Search(t.Context(), Filter{Until: noon.Add(time.Minute)}, nil); summary(got.Groups) != "first×1" || got.CutAt != "" {
			t.Errorf("with until: %.80s, cut at %q", summary(got.Groups), got.CutAt)
		}
	})
}

func TestAFolderOfYearsOfLogsIsStillFollowed(t *testing.T) {
	inGame(t, func(_ *testing.T, g *game) {
		for n := range smallFolder + 1 {
			g.check(os.WriteFile(fmt.Sprint(g.dir, "/L", n, ".log"), nil, 0o600))
		}
		g.sync()
		g.throw("a", "1")
		g.expect("1×1", "1")
		g.check(os.Remove(g.path()))
		g.sync()
		g.throw("a", "2")
		g.expect("1×1 2×1", "1 2")
	})
}

func TestLogsOnAnotherMachine(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(noon))
		remote := gamefstest.NewMemory("/tf/logs")
		g := &game{t: t, Tracker: NewTracker(remote, "/tf/logs")}
		var text string
		log := func(more string) {
			text += more
			g.check(gamefs.WriteFile(t.Context(), remote, gamefs.At("/tf/logs/"+NameFor(noon)), []byte(text), gamefs.WriteOptions{}))
		}
		var calls []string
		var broken error
		remote.Before = func(op, _ string) error {
			calls = append(calls, op)
			if op == "open" {
				return broken
			}
			return nil
		}
		expectCalls := func(want string) {
			t.Helper()
			calls = nil
			if g.sync(); strings.Join(calls, " ") != want {
				t.Errorf("a look took the calls %v, want %s", calls, want)
			}
		}

		log(strings.Repeat(stamped(noon, "SourceMod error session started"), 10_000) + stamped(noon, "[a.smx] one"))
		g.expect("one×1", "one")
		log(stamped(noon, "[a.smx] two"))
		expectCalls("list open")
		time.Sleep(2 * restTime)
		expectCalls("list")

		mark := g.Mark(t.Context())
		log(stamped(time.Now(), "[a.smx] three"))
		broken = errors.New("the connection was lost")
		_, sinceErr := g.Since(t.Context(), mark, "")
		if err := g.Read(t.Context()); !errors.Is(err, broken) || !errors.Is(g.List(Filter{}).Fault, broken) || !errors.Is(sinceErr, broken) {
			t.Errorf("Read gives %v, Since %v, and the listing is %+v", err, sinceErr, g.List(Filter{}))
		}
		broken = nil
		g.expect("one×1 two×1 three×1", "one two three")
	})
}
