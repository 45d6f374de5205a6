package procedures_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
)

// appWithEvents has recorded an event each second for the last count seconds.
// The oldest fifty are map_start, and the rest take turns among three actions.
func appWithEvents(b *testing.B, count int) *apptest.App {
	b.Helper()
	app := apptest.Offline(b)
	app.Stop()
	_, err := app.Store().Write.ExecContext(b.Context(), `
		WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < ?1)
		INSERT INTO events (server, id, received_at, at, action, payload)
		SELECT 'default', id, ?2 - (?1 - id) * 1000, ?2 - (?1 - id) * 1000,
			iif(id <= 50, 'map_start', CASE id % 3 WHEN 0 THEN 'player_say' WHEN 1 THEN 'player_death' ELSE 'player_connect' END),
			json_object('userid', id % 24, 'name', 'Ann', 'steamid', '[U:1:7]', 'text', 'a line of chat')
		FROM n;
		REPLACE INTO feeds VALUES ('default', ?1, ?2, '', 0, '', 1, 1)`, count, time.Now().UnixMilli())
	if err != nil {
		b.Fatal(err)
	}
	return app.Restart()
}

func eventLogFilters(count int) map[string]args {
	ago := func(seconds int) time.Time { return time.Now().Add(-time.Duration(seconds) * time.Second) }
	return map[string]args{
		"none":              {},
		"since_recent":      {"since": ago(3600)},
		"since_old":         {"since": ago(2 * count)},
		"common_action":     {"actions": []string{"player_say"}},
		"rare_old_action":   {"actions": []string{"map_start"}},
		"three_actions":     {"actions": []string{"player_say", "player_death", "map_start"}},
		"since_and_actions": {"since": ago(2 * count), "actions": []string{"map_start"}},
		"deep_page":         {"before": 1000},
	}
}

// BenchmarkGetEventLog asks a log of 10,000 events and one of 1,000,000 turn by
// turn, and reports how much longer the large one takes.
func BenchmarkGetEventLog(b *testing.B) {
	sizes := [2]int{10_000, 1_000_000}
	apps := [2]*apptest.App{appWithEvents(b, sizes[0]), appWithEvents(b, sizes[1])}
	for _, name := range slices.Sorted(maps.Keys(eventLogFilters(0))) {
		b.Run(name, func(b *testing.B) {
			var (
				inputs [2]args
				spent  [2]time.Duration
			)
			for i, app := range apps {
				inputs[i] = eventLogFilters(sizes[i])[name]
				if got := apptest.Call[observe.EventLog](app, "get_event_log", inputs[i]).Count; got != 50 {
					b.Fatalf("%d entries of %d events, want a full page", got, sizes[i])
				}
			}
			for b.Loop() {
				for i, app := range apps {
					start := time.Now()
					if _, err := app.Try("get_event_log", inputs[i]); err != nil {
						b.Fatal(err)
					}
					spent[i] += time.Since(start)
				}
			}
			for i, size := range sizes {
				b.ReportMetric(float64(spent[i].Microseconds())/float64(b.N), fmt.Sprint("µs-at-", size))
			}
			b.ReportMetric(spent[1].Seconds()/spent[0].Seconds(), "x-small")
		})
	}
}
