package procedures_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
)

func TestLiveAWebhookIsTold(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		plugintest.RequireMock(t)
		var posted apptest.LogBuffer
		webhook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(&posted, r.Body)
			w.WriteHeader(http.StatusNoContent)
		}))
		t.Cleanup(webhook.Close)
		app, game := apptest.Live(t, via)
		app.LogException("old", "known before")
		app.AwaitEvents(0, "sm_error")
		apptest.Call[any](app, "get_incidents", nil)
		app.Config.Notify.URL = webhook.URL + "/api/webhooks/1/token"
		app = app.Restart()

		app.LogException("old", "known before")
		app.LogException("shop", "cannot reach "+app.Config.Notify.URL)
		game.Console("mcp_bridge_hitch_ms 900")
		apptest.Eventually(t, "the lag is posted", func() bool {
			game.Console("mock_stall 1000")
			return strings.Contains(posted.String(), "ms on ctf_2fort with 0 players")
		})
		game.Restart()
		apptest.Eventually(t, "the crash, the return and the error are posted", func() bool {
			all := posted.String()
			return strings.Contains(all, "(crash). The game's process ended") && strings.Contains(all, "came back") && strings.Contains(all, "new error in shop.smx")
		})
		if all := posted.String(); strings.Contains(all, "known before") || strings.Contains(all, "1/token") {
			t.Errorf("the posts are %s", all)
		}
	})
}

func TestBadNotifyKeys(t *testing.T) {
	for text, want := range map[string]string{
		`{"url": "discord.com/api/webhooks/1/SECRET"}`: "notify.url: must be",
		`{"on": ["down"]}`: "notify.url: must be",
		`{"url": "https://127.0.0.1/SECRET", "on": ["crashes"]}`: "one of down, up, lag, error",
	} {
		file := apptest.Config(t).File
		apptest.PutFile(t, file, `{"notify": `+text+`}`)
		if _, err := procedures.LoadConfig(file); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}
