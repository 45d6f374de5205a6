package procedures_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
)

// appWithEvents has recorded and indexed an event each second for the last count seconds.
// The oldest fifty are map_start, the next fifty are Zoë's chat, and fifty spread among the
// rest are a lurker's. The others take turns among three actions and 24 players, who are
// replaced every 3,000 events, but for Ann. She never says gg, which many others do.
func appWithEvents(b *testing.B, count int) *apptest.App {
	b.Helper()
	app := apptest.Offline(b)
	app.Stop()
	_, err := app.Store().Write.ExecContext(b.Context(), `
		WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < ?1),
		who AS (SELECT id, CASE WHEN id <= 100 THEN 1 WHEN id % (?1 / 50) = 0 THEN 2 WHEN id / 3 % 24 = 0 THEN 7 ELSE id / 3000 * 24 + id / 3 % 24 + 100 END AS account FROM n)
		INSERT INTO events (server, id, received_at, at, action, payload)
		SELECT 'default', id, ?2 - (?1 - id) * 1000, ?2 - (?1 - id) * 1000,
			CASE WHEN id <= 50 THEN 'map_start' WHEN account < 3 OR id % 3 = 0 THEN 'player_say' WHEN id % 3 = 1 THEN 'player_death' ELSE 'player_connect' END,
			iif(id <= 50, '{"map":"cp_well"}', format('{"userid":%d,"name":"%s","steamid":"[U:1:%d]","text":"%s"}', id % 24,
				CASE account WHEN 1 THEN 'Zoë' WHEN 2 THEN 'Lurker' WHEN 7 THEN 'Ann' ELSE 'Scout ' || account END, account,
				CASE WHEN account = 1 THEN 'a xylophone' WHEN account = 2 THEN 'quietly' WHEN id % 3 != 0 THEN 'knife'
					WHEN id % 2 = 1 THEN 'gg' ELSE 'push the cart ' || (id % 1000) END))
		FROM who;
		REPLACE INTO feeds VALUES ('default', ?1, ?2, '', 0, '', 1, 1)`, count, time.Now().UnixMilli())
	if err == nil {
		started := time.Now()
		err = events.NewFeed(app.Store(), "default").Index(b.Context(), events.Screen{})
		b.Logf("indexing %d events took %s", count, time.Since(started))
	}
	if err != nil {
		b.Fatal(err)
	}
	app = app.Restart()
	apptest.Call[any](app, "bridge_status", nil) // for its first seconds, a new process waits for the game to connect
	return app
}

// eventLogFilters each find a full page, but for those whose name starts with absent.
func eventLogFilters(count int) map[string]args {
	ago := func(seconds int) time.Time { return time.Now().Add(-time.Duration(seconds) * time.Second) }
	chat := []string{"player_say"}
	return map[string]args{
		"none":              {},
		"since_recent":      {"since": ago(3600)},
		"since_old":         {"since": ago(2 * count)},
		"common_action":     {"actions": chat},
		"rare_old_action":   {"actions": []string{"map_start"}},
		"three_actions":     {"actions": []string{"player_say", "player_death", "map_start"}},
		"since_and_actions": {"since": ago(2 * count), "actions": []string{"map_start"}},
		"deep_page":         {"before": 1000},

		"until_old":        {"until": ago(count - 2000)},
		"until_and_action": {"until": ago(count / 2), "actions": chat},
		"common_steamid":   {"player": "STEAM_0:1:3"},
		"rare_old_steamid": {"player": "76561197960265729"},
		"common_name":      {"player": "scout"},
		"common_letter":    {"player": "s"},
		"rare_old_letter":  {"player": "Ë"},
		"rare_spread_name": {"player": "lurk"},
		"common_text":      {"text": "push the cart"},
		"common_two_chars": {"text": "GG"},
		"rare_old_text":    {"text": "xylophone"},
		"rare_spread_text": {"text": "quietly"},
		"all_at_once":      {"player": "ann", "text": "cart", "actions": chat, "since": ago(2 * count), "until": ago(count / 2)},

		"absent_until":           {"until": ago(2 * count)},
		"absent_steamid":         {"player": "[U:1:9]"},
		"absent_name":            {"player": "scoutmaster"},
		"absent_letter":          {"player": "ж"},
		"absent_text":            {"text": "push the button"},
		"absent_player_and_text": {"player": "ann", "text": "gg"},
		"absent_text_and_action": {"text": "knife", "actions": chat},
	}
}

// BenchmarkGetEventLog asks a log of 10,000 events and one of 1,000,000 turn by
// turn, and reports how much longer the large one takes. It goes by the call that
// nine in ten are slower than, which other programs on the machine have not held up.
func BenchmarkGetEventLog(b *testing.B) {
	sizes := [2]int{10_000, 1_000_000}
	apps := [2]*apptest.App{appWithEvents(b, sizes[0]), appWithEvents(b, sizes[1])}
	for _, name := range slices.Sorted(maps.Keys(eventLogFilters(0))) {
		b.Run(name, func(b *testing.B) {
			var (
				inputs [2]args
				spent  [2][]time.Duration
			)
			for i, app := range apps {
				inputs[i] = eventLogFilters(sizes[i])[name]
				want := 50
				if strings.HasPrefix(name, "absent") {
					want = 0
				}
				if got := apptest.Call[observe.EventLog](app, "get_event_log", inputs[i]).Count; got != want {
					b.Fatalf("%d entries of %d events, want %d", got, sizes[i], want)
				}
			}
			for b.Loop() {
				for i, app := range apps {
					start := time.Now()
					if _, err := app.Try("get_event_log", inputs[i]); err != nil {
						b.Fatal(err)
					}
					spent[i] = append(spent[i], time.Since(start))
				}
			}
			var times [2]time.Duration
			for i, size := range sizes {
				slices.Sort(spent[i])
				times[i] = spent[i][len(spent[i])/10]
				b.ReportMetric(float64(times[i].Microseconds()), fmt.Sprint("µs-at-", size))
			}
			b.ReportMetric(times[1].Seconds()/times[0].Seconds(), "x-small")
		})
	}
}
