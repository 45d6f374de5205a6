package observe_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// expectNote takes "" for no note.
func expectNote(a *apptest.App, path string, input args, want string) {
	a.T.Helper()
	if note, _ := apptest.Call[args](a, path, input)["note"].(string); !strings.Contains(note, want) || want == "" && note != "" {
		a.T.Errorf("%s %v has the note %q, want %q", path, input, note, want)
	}
}

func TestAReadOfEventsSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaSocket)
	expectNote(app, "get_event_log", args{"actions": apptest.OnlyChat}, "")
	expectNote(app, "get_event_log", args{"actions": []string{"player_hurt"}}, "only while wait_for_event has it hooked")
	expectNote(app, "get_recent_events", args{"actions": []string{"player_join"}}, "not a built-in action")
	expectNote(app, "get_event_log", args{"since": time.Now().Add(time.Hour)}, "since is in the future")
	app.Refuses("get_event_log", args{"since": "2020-01-02", "until": "2020-01-01"}, router.BadRequest, "until: must not be before since")

	apptest.Call[args](app, "set_recording", args{"enabled": false})
	apptest.Say(game, "unrecorded")
	app.AwaitChat("unrecorded")
	expectNote(app, "get_event_log", args{}, "Recording is off")
	apptest.Call[args](app, "set_recording", args{"enabled": true})
	expectNote(app, "get_event_log", args{"actions": apptest.OnlyChat}, "1 in all, left out while recording was off")

	apptest.Say(game, "recorded")
	app.AwaitChat("recorded")
	app.ExpectLoggedChat(args{"until": time.Now().Add(time.Minute)}, "recorded")
	app.ExpectLoggedChat(args{"until": time.Now().Add(-time.Minute)}, "")

	apptest.Call[args](app, "set_capture", args{"enabled": false})
	expectNote(app, "wait_for_event", args{"actions": []string{"sm_error"}, "timeoutMs": 0}, "Capture is off")
}

func TestAFloodLeavesChatAmongTheRecentEvents(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaSocket)
	apptest.Say(game, "before the flood")
	game.Emit(plugin.EventRoundStart, nil)
	for range 11 {
		cursor := int64(apptest.Call[args](app, "get_recent_events", args{"limit": 1})["cursor"].(float64))
		for range 100 {
			game.Emit(plugin.EventPrint, args{"plugin": "loud.smx", "text": "tick"})
		}
		game.Emit("done", nil)
		app.AwaitEvents(cursor, "done")
	}
	app.AwaitChat("before the flood")
	expectNote(app, "get_recent_events", args{"actions": apptest.OnlyChat}, "")
	expectNote(app, "get_recent_events", args{"actions": []string{plugin.EventRoundStart}}, "get_event_log has the earlier ones")
}
