package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
)

// A service stands in for the network, so that the clock can be a fake one.
type service struct {
	mu      sync.Mutex
	answers []func(http.ResponseWriter) // for the first posts; nil is a broken connection
	posts   []map[string]any
	times   []time.Time
	log     bytes.Buffer
}

func (s *service) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var post map[string]any
	_ = json.NewDecoder(r.Body).Decode(&post)
	s.posts, s.times = append(s.posts, post), append(s.times, time.Now())
	w := httptest.NewRecorder()
	if n := len(s.posts) - 1; n < len(s.answers) && s.answers[n] == nil {
		return nil, errors.New("connection reset")
	} else if n < len(s.answers) {
		s.answers[n](w)
	}
	return w.Result(), nil
}

const discord, slack = "http://127.0.0.1/api/webhooks/1/SECRET", "http://127.0.0.1/services/T/B/SECRET"

// simulate runs an outbox while play tells of events, and for an hour after.
func (s *service) simulate(t *testing.T, webhook Webhook, topics []string, play func(tell func(action, payload string))) {
	synctest.Test(t, func(t *testing.T) {
		outbox := NewOutbox(webhook, slog.New(slog.NewTextHandler(&s.log, nil)))
		outbox.client.Transport = s
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { outbox.Run(ctx) })
		source := Source{Server: "eu", Topics: topics, Outbox: outbox}
		play(func(action, payload string) {
			source.tell(events.Event{At: time.Now(), Action: action, Payload: []byte(payload)})
		})
		time.Sleep(time.Hour)
		cancel()
		running.Wait()
		time.Sleep(lastPostTime)
	})
}

func TestTextMentionsNobody(t *testing.T) {
	const message = `{"plugin":"a.smx","message":"@everyone <!channel> <@1> & \u0060\u0060\u0060\n from 203.0.113.9"}`
	for webhook, want := range map[Webhook]string{
		discord: "map[allowed_mentions:map[parse:[]] content:```\nServer eu has a new error in a.smx: @\u200beveryone <!channel> <@\u200b1> & ''' from [address]\n```]",
		slack: "map[text:```\nServer eu has a new error in a.smx: @\u200beveryone &lt;!channel&gt; &lt;@\u200b1&gt; &amp; ''' from [address]\n``` " +
			"unfurl_links:false unfurl_media:false]",
	} {
		var s service
		s.simulate(t, webhook, nil, func(tell func(_, _ string)) { tell("sm_error", message) })
		if len(s.posts) != 1 || fmt.Sprint(s.posts[0]) != want {
			t.Errorf("%s got %q", webhook, s.posts)
		}
	}
}

func TestRepeatsAreMerged(t *testing.T) {
	var s service
	s.simulate(t, slack, []string{"down", "lag", "error"}, func(tell func(_, _ string)) {
		tell("hitch", `{"ms":200,"count":1}`)
		time.Sleep(2 * lagWindow)
		for n := range 30 {
			tell("server_down", `{"kind":"crash"}`)
			tell("server_up", `{"kind":"crash"}`)
			tell("hitch", `{"ms":900,"count":1}`)
			tell("sm_error", fmt.Sprintf(`{"plugin":"a.smx","message":"Client %d is invalid"}`, n))
			time.Sleep(11 * time.Second)
		}
	})
	all := fmt.Sprint(s.posts)
	for text, want := range map[string]int{"went down": 2, "the latest of 29": 1, "lags": 2, "the latest of 27": 1, "new error": 1, "came back": 0, "200 ms": 0} {
		if got := strings.Count(all, text); got != want {
			t.Errorf("%q is there %d times, want %d: %s", text, got, want, all)
		}
	}
}

func TestTheLastWordIsTheTrueOne(t *testing.T) {
	var s service
	s.simulate(t, slack, nil, func(tell func(_, _ string)) {
		for _, action := range []string{"server_down", "server_up", "server_down", "server_up", "server_down"} {
			tell(action, `{}`)
			time.Sleep(time.Minute)
		}
	})
	if all := fmt.Sprint(s.posts); strings.LastIndex(all, "went down") < strings.LastIndex(all, "came back") {
		t.Errorf("the server is down, and the posts are %s", all)
	}
}

func TestAFloodFitsDiscordsLimit(t *testing.T) {
	var s service
	s.simulate(t, discord, nil, func(tell func(_, _ string)) {
		for n := range 20 {
			tell("sm_error", fmt.Sprintf(`{"plugin":"p%d.smx","message":%q}`, n, strings.Repeat("@", 100*n)))
		}
	})
	for n, post := range s.posts {
		if size := utf8.RuneCountInString(post["content"].(string)); size > 2000 || n > 0 && s.times[n].Sub(s.times[n-1]) < time.Second {
			t.Errorf("post %d has %d characters, and came at %v", n, size, s.times[n])
		}
	}
	if got := strings.Count(fmt.Sprint(s.posts), "new error"); got != 20 {
		t.Errorf("%d of the errors were posted", got)
	}
}

func TestFailedPosts(t *testing.T) {
	s := service{answers: []func(http.ResponseWriter){
		nil,
		func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "90.5")
			w.WriteHeader(http.StatusTooManyRequests)
		},
		func(w http.ResponseWriter) { w.WriteHeader(http.StatusNotFound) },
	}}
	s.simulate(t, discord, nil, func(tell func(_, _ string)) { tell("server_down", `{}`) })
	if len(s.posts) != 3 || s.times[2].Sub(s.times[1]) < 90500*time.Millisecond {
		t.Errorf("the posts came at %v", s.times)
	}
	if log := s.log.String(); !strings.Contains(log, "connection reset") || !strings.Contains(log, "HTTP 404") || strings.Contains(log, "SECRET") {
		t.Errorf("the log is %s", log)
	}
}
