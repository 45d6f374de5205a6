package errorlog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
)

// game writes logs and watches a Tracker follow them. Use it inside a synctest bubble.
type game struct {
	*Tracker
	t      *testing.T
	dir    string
	cursor string
	events []Report
}

func inGame(t *testing.T, test func(*testing.T, *game)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(noon))
		g := &game{t: t, dir: t.TempDir()}
		g.restart()
		test(t, g)
	})
}

func (g *game) check(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *game) restart() {
	g.Tracker = NewTracker(local.Disk{}, filepath.ToSlash(g.dir))
	g.check(g.Resume(g.t.Context(), g.cursor))
}

func (g *game) path() string { return filepath.Join(g.dir, NameFor(time.Now())) }

func (g *game) log(text string) {
	g.t.Helper()
	file, err := os.OpenFile(g.path(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	g.check(err)
	_, err = file.WriteString(text)
	g.check(errors.Join(err, file.Close()))
	g.check(errors.Join(os.Chtimes(g.path(), time.Now(), time.Now()), os.Chtimes(g.dir, time.Now(), time.Now())))
}

func (g *game) throw(plugin, message string) { g.log(thrown(time.Now(), plugin, message)) }

func (g *game) sync() {
	g.t.Helper()
	g.check(g.Read(g.t.Context()))
	g.check(g.Announce(g.t.Context(), func(reports []Report, cursor string) error {
		g.events, g.cursor = append(g.events, reports...), cursor
		return nil
	}))
}

// expect compares groups as "message×count" and events as messages.
func (g *game) expect(groups, events string) {
	g.t.Helper()
	g.sync()
	var announced []string
	for _, r := range g.events {
		announced = append(announced, r.Message)
	}
	if got := summary(g.List(Filter{}).Groups); got != groups || strings.Join(announced, " ") != events {
		g.t.Fatalf("groups %q and events %q, want %q and %q", got, announced, groups, events)
	}
}

func summary(groups []Group) string {
	var parts []string
	for _, group := range groups {
		parts = append(parts, fmt.Sprintf("%s×%d", group.Message, group.Count))
	}
	return strings.Join(parts, " ")
}

func TestGroupsRepeatsAndFilters(t *testing.T) {
	inGame(t, func(t *testing.T, g *game) {
		g.throw("a", "x")
		g.throw("b", "y")
		time.Sleep(time.Minute)
		g.throw("a", "x")
		g.expect("y×1 x×2", "x y x")

		later := noon.Add(time.Minute)
		for _, filter := range []Filter{{Plugin: "A.smx"}, {Since: later}, {Since: later.Add(time.Millisecond)}} {
			got := g.List(filter).Groups
			if len(got) != 1 || !got[0].FirstAt.Equal(noon) || !got[0].LastAt.Equal(later) {
				t.Errorf("List(%+v) = %+v", filter, got)
			}
		}
	})
}

func TestFollowsAcrossMidnightAndTruncation(t *testing.T) {
	inGame(t, func(_ *testing.T, g *game) {
		g.throw("a", "1")
		g.sync()
		g.throw("a", "2")
		time.Sleep(24 * time.Hour)
		g.throw("a", "3")
		g.expect("1×1 2×1 3×1", "1 2 3")

		g.check(os.Truncate(g.path(), 0))
		g.throw("b", "4") // as long as what it replaces
		g.expect("1×1 2×1 3×1 4×1", "1 2 3 4")

		g.check(os.Remove(g.path()))
		g.sync()
		g.throw("b", "5")
		g.expect("1×1 2×1 3×1 4×1 5×1", "1 2 3 4 5")
	})
}

func TestRestartListsTheLastDayAgainAndAnnouncesOnce(t *testing.T) {
	inGame(t, func(_ *testing.T, g *game) {
		g.throw("a", "yesterday")
		time.Sleep(24 * time.Hour)
		g.throw("a", "before")
		g.restart()
		g.expect("yesterday×1 before×1", "before")

		g.throw("a", "meanwhile")
		g.restart()
		g.expect("yesterday×1 before×1 meanwhile×1", "before meanwhile")
	})
}

func TestFailedAnnouncementIsOfferedAgain(t *testing.T) {
	inGame(t, func(t *testing.T, g *game) {
		g.throw("a", "x")
		g.check(g.Read(g.t.Context()))
		full := errors.New("disk full")
		if err := g.Announce(g.t.Context(), func([]Report, string) error { return full }); !errors.Is(err, full) {
			t.Errorf("Announce = %v", err)
		}
		g.expect("x×1", "x")
	})
}

func TestCaptureOffPassesOverErrors(t *testing.T) {
	inGame(t, func(t *testing.T, g *game) {
		g.throw("a", "before")
		g.sync()
		g.SetCapturing(false)
		mark := g.Mark(t.Context())
		g.throw("a", "during")
		g.throw("b", "other")
		g.sync()
		if got, err := g.Since(t.Context(), mark, "a.smx"); summary(got) != "during×1" || err != nil {
			t.Errorf("Since = %+v, %v", got, err)
		}
		g.SetCapturing(true)
		g.throw("a", "after")
		g.expect("before×1 after×1", "before after")
	})
}

func TestGameInAnotherTimeZone(t *testing.T) {
	inGame(t, func(t *testing.T, g *game) {
		g.log(thrown(noon.Add(-5*time.Hour-30*time.Minute), "a", "x"))
		g.sync()
		if got := g.List(Filter{}).Groups[0].LastAt; !got.Equal(noon) {
			t.Errorf("LastAt = %v, want %v", got, noon)
		}
	})
}

func TestExceptionCaughtHalfWritten(t *testing.T) {
	inGame(t, func(t *testing.T, g *game) {
		text := thrown(noon, "a", "x")
		located := strings.Index(text, "Tick\n") + len("Tick\n")
		for cut := range len(text) {
			if cut == located {
				continue // whole as far as anyone can tell, once it has settled
			}
			g.events = nil
			g.log(text[:cut])
			g.sync()
			g.log(text[cut:])
			g.sync()
			if len(g.events) != 1 || !cmp.Equal(g.events[0].Entry, thrownEntry("a", "x"), ignoreTime) {
				t.Fatalf("cut at %d: events = %+v", cut, g.events)
			}
			time.Sleep(repeatInterval)
		}
	})
}

func TestUnfinishedEntryIsTakenInTheEnd(t *testing.T) {
	inGame(t, func(_ *testing.T, g *game) {
		g.log(strings.TrimSuffix(stamped(noon, "[SM] Exception reported: x"), "\n"))
		g.expect("", "")
		time.Sleep(fragmentTime)
		g.expect("x×1", "x")
	})
}

func TestErrorOnEveryFrameSwampsNothing(t *testing.T) {
	word := func(n int) string { return strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprint(n)) }
	floods := map[string]struct {
		line  func(frame int) string
		sites int
	}{
		"the same":          {func(int) string { return thrown(time.Now(), "a", "x") }, 1},
		"changing":          {func(n int) string { return thrown(time.Now(), "a", word(n)) }, 1},
		"logged, by number": {func(n int) string { return stamped(time.Now(), fmt.Sprint("[a.smx] tick ", n)) }, 1},
		"logged, by word":   {func(n int) string { return stamped(time.Now(), "[a.smx] "+word(n)) }, maxShapes + 1},
	}
	for name, flood := range floods {
		t.Run(name, func(t *testing.T) {
			inGame(t, func(t *testing.T, g *game) {
				const seconds, frames = 60, 66
				g.throw("quiet", "rare")
				for second := range seconds {
					var text strings.Builder
					for frame := range frames {
						text.WriteString(flood.line(second*frames + frame))
					}
					g.log(text.String())
					g.sync()
					time.Sleep(time.Second)
				}
				time.Sleep(repeatInterval)
				g.sync()

				groups := g.List(Filter{}).Groups
				var grouped, announced int
				for _, group := range groups {
					grouped += group.Count
				}
				for _, r := range g.events {
					announced += r.Count
				}
				if want := 1 + seconds*frames; grouped != want || announced != want {
					t.Errorf("%d errors grouped and %d announced, want %d", grouped, announced, want)
				}
				if len(groups) != 1+flood.sites || len(g.events) > flood.sites+RepeatBurst+10 {
					t.Errorf("%d groups and %d events", len(groups), len(g.events))
				}
			})
		})
	}
}

func TestForgetsTheLongestSilentAndSaysSo(t *testing.T) {
	inGame(t, func(t *testing.T, g *game) {
		for n := range MaxSites + 2 {
			g.Add(Report{Entry: Entry{At: noon.Add(time.Duration(n)), Plugin: fmt.Sprint(n), Message: "x"}, Count: 1}, true)
		}
		if got := g.List(Filter{}); len(got.Groups) != MaxSites || got.Forgotten != 2 || got.Groups[0].Plugin != "2" {
			t.Errorf("%d groups from %q on, %d forgotten", len(got.Groups), got.Groups[0].Plugin, got.Forgotten)
		}
	})
}

func TestHugeLogGivesItsNewestPartFirst(t *testing.T) {
	inGame(t, func(t *testing.T, g *game) {
		g.throw("early", "first")
		time.Sleep(time.Minute)
		message := strings.Repeat("x", 2000)
		flood := thrown(time.Now(), "a", message)
		repeats := maxCatchUp/len(flood) + 1
		g.log(strings.Repeat(flood, repeats))
		g.throw("late", "last")

		g.sync()
		if got := g.List(Filter{}); got.Unread == 0 || len(got.Groups) != 2 || got.Groups[1].Message != "last" {
			t.Errorf("at first: %d groups, %d bytes unread", len(got.Groups), got.Unread)
		}
		g.check(g.Backfill(t.Context()))
		got := g.List(Filter{})
		if got.Unread != 0 || len(got.Groups) != 3 || got.Groups[0].Message != "first" || g.List(Filter{Plugin: "a.smx"}).Groups[0].Count != repeats {
			t.Errorf("in the end: %.200s, %d bytes unread", strings.ReplaceAll(summary(got.Groups), message, "x"), got.Unread)
		}
	})
}

func TestChunksReadAsTheWholeDoes(t *testing.T) {
	t.Parallel()
	pieces := []string{
		thrown(noon, "a", "one\ntwo"), stamped(noon, "[a.smx] one\ntwo\n"), stamped(noon, "plain"),
		stamped(noon, "SourceMod error session started"), stamped(noon, `[SM] Could not parse file "a"`, "[SM] Error on line 1"),
		stamped(noon, `[SM] MEMORY LEAK DETECTED IN PLUGIN (file "a.smx")`, "-----", "Type\tX", leakEnd+"1"),
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		cut := rapid.IntRange(0, len(text)).Draw(t, "cut")
		var got []Entry
		keep := func(r record) { got = append(got, r.detached()) }
		used := scanChunk(text[:cut], parser{}, func(record) bool { return true }, keep)
		scanChunk(text[used:], parser{}, func(record) bool { return false }, keep)
		if diff := cmp.Diff(parse(text), got); diff != "" {
			t.Fatalf("(-whole +chunks):\n%s", diff)
		}
	})
}

func TestErrorsLoggedWhileWeWereAwayOverMidnight(t *testing.T) {
	inGame(t, func(_ *testing.T, g *game) {
		g.throw("a", "seen")
		g.sync()
		g.throw("a", "first")
		time.Sleep(24 * time.Hour)
		g.throw("a", "second")
		time.Sleep(24 * time.Hour)
		g.restart()
		g.expect("second×1", "seen first second")
		g.restart()
		g.expect("second×1", "seen first second")
	})
}

func TestFirstLogWrittenWhileWeWereAway(t *testing.T) {
	inGame(t, func(_ *testing.T, g *game) {
		g.sync()
		g.throw("a", "x")
		time.Sleep(24 * time.Hour)
		g.restart()
		g.expect("x×1", "x")
	})
}

func TestDeletingALogRepeatsNoOlderOne(t *testing.T) {
	inGame(t, func(_ *testing.T, g *game) {
		for day := range followedFiles + 1 {
			time.Sleep(24 * time.Hour)
			g.throw("a", fmt.Sprint(day))
			g.sync()
		}
		g.check(errors.Join(os.Remove(g.path()), os.Chtimes(g.dir, time.Now(), time.Now())))
		g.expect("0×1 1×1 2×1 3×1", "0 1 2 3")
		g.restart()
		g.expect("2×1", "0 1 2 3")
	})
}

func TestQuotedLogLineCannotClaimTheFuture(t *testing.T) {
	inGame(t, func(_ *testing.T, g *game) {
		g.log(stamped(noon, "[a.smx] said") + stamped(noon.AddDate(70, 0, 0), "[b.smx] quoted"))
		g.sync()
		time.Sleep(time.Minute)
		g.throw("a", "latest")
		g.expect("said×1 quoted×1 latest×1", "said quoted latest")
	})
}
