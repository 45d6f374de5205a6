package plugin_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// After each fault, service must resume by itself. TestMain checks for leaks.
var faults = map[string]func(*testing.T, *rig){
	"crash in mid-call":  faultCrash,
	"freeze in mid-call": faultFreeze,
	"hibernation":        faultHibernation,
	"our own restart":    faultOwnRestart,
}

func TestFaults(t *testing.T) {
	runSuite(t, faults, simulate, socketOnly, rconOnly, bothCarriers)
}

func TestLiveFaults(t *testing.T) {
	plugintest.RequireMock(t)
	runSuite(t, faults, liveRig, socketOnly, rconOnly, bothCarriers)
}

// wantNoAnswer allows both kinds: which it is depends on when the fault struck.
func wantNoAnswer(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, plugin.ErrOutcomeUnknown) == errors.Is(err, plugin.ErrUnreachable) {
		t.Fatalf("got %v", err)
	}
}

func (r *rig) wantResumed() {
	r.t.Helper()
	awaitStatus(r.t, r.link, "service resumes", func(s plugin.Status) bool { return s.Via == r.via && s.Responsive && len(s.Problems) == 0 })
	wantWords(r.t, got(r.link.Console(r.t.Context(), "echo back"))(r.t).Text, "back")
}

func faultCrash(t *testing.T, r *rig) {
	log := watchEvents(t, r.link)
	r.Join(7, 2, "Ann")
	log.await(plugin.EventPlayerConnect, 1)

	failed := make(chan error)
	for range 8 {
		go func() {
			var err error
			for err == nil {
				_, err = r.link.State(context.Background())
			}
			failed <- err
		}()
	}
	got(r.link.State(t.Context()))(t)
	r.Kill()
	for range 8 {
		wantNoAnswer(t, <-failed)
	}
	if s := r.link.Status(t.Context()); s.Via != plugin.ViaNone || s.Responsive || len(s.Problems) == 0 {
		t.Errorf("a dead game has the status %+v", s)
	}

	r.restart()
	r.wantResumed()
	r.Join(8, 2, "Bob")
	if events := log.await(plugin.EventPlayerConnect, 2); len(events) != 2 || events[0].Boot == events[1].Boot {
		t.Errorf("got %+v", events)
	}
}

func faultFreeze(t *testing.T, r *rig) {
	thaw := r.Freeze()
	var err error
	until(t, "the freeze takes hold", func() bool {
		_, err = r.link.Console(within(t, 300*time.Millisecond), "echo probe")
		return err != nil
	})
	wantNoAnswer(t, err)
	_, err = r.link.Console(within(t, 300*time.Millisecond), "tf_bot_add")
	wantNoAnswer(t, err)
	thaw()

	r.wantResumed()
	if bots := got(r.link.State(t.Context()))(t).Bots; bots > 1 || bots == 1 && errors.Is(err, plugin.ErrUnreachable) {
		t.Errorf("%d bots joined after: %v", bots, err)
	}
}

func faultHibernation(t *testing.T, r *rig) {
	log := watchEvents(t, r.link)
	r.Console("tf_bot_add")
	log.await(plugin.EventPlayerConnect, 1)
	r.hibernate(true)
	problem := awaitProblem(t, r.link, "no_frames")
	wantWords(t, problem.Message+problem.Remedy, "hibernating", "tf_allow_server_hibernation 0")

	if r.config.RCONPassword == "" {
		_, err := r.link.Console(t.Context(), "sv_gravity 1")
		wantError(t, err, plugin.ErrUnreachable, "no frames", "rcon_password")
	} else {
		if s := r.link.Status(t.Context()); s.Via != plugin.ViaRCON || !s.Responsive || !s.Hibernating || !s.NoFrames {
			t.Errorf("the status is %+v", s)
		}
		if state := got(r.link.State(t.Context()))(t); state.Via != plugin.ViaRCON || state.FromStatus {
			t.Errorf("the state is %+v", state)
		}
		if change := got(r.link.Reload(t.Context(), "basechat"))(t); !change.OK {
			t.Errorf("the reload gave %+v", change)
		}
		log.await(plugin.EventPlayerDisconnect, 1)
	}

	r.hibernate(false)
	r.wantResumed()
	wantWords(t, r.Console("sv_gravity"), `= "800"`)
	r.Join(7, 2, "Ann")
	log.await(plugin.EventPlayerConnect, 2)
	if events := log.of(plugin.EventPlayerDisconnect); len(events) != 1 {
		t.Errorf("the bot's leaving came as %+v", events)
	}
}

// A process that dies with events in hand has acknowledged none of them.
func faultOwnRestart(t *testing.T, r *rig) {
	first, stop := r.link, r.stopLink
	userID := r.Join(7, 2, "Ann")
	r.Say(userID, "before")
	ctx, die := context.WithCancel(t.Context())
	defer first.Watch()()
	if err := first.Events(ctx, func(context.Context, []plugin.Event) error { die(); return errors.New("killed") }); err != nil {
		t.Fatal(err)
	}
	stop()
	r.Say(userID, "between")

	r.link, r.stopLink = runLink(t, r.config)
	log := watchEvents(t, r.link)
	r.wantResumed()
	r.Say(userID, "after")
	events := log.await(plugin.EventPlayerSay, 3)
	for i, text := range []string{"before", "between", "after"} {
		if !strings.Contains(string(events[i].Payload), text) || events[i].Lost != 0 {
			t.Errorf("event %d is %s", i, events[i].Payload)
		}
	}
	log.await(plugin.EventPlayerConnect, 1)
}

// The last result is so recent that no ping goes first, and the intent waits in
// a game that has stopped.
var framesStopBetweenCalls = map[string]func(*testing.T, *rig){"console": func(t *testing.T, r *rig) {
	got(r.link.Console(t.Context(), "echo before"))(t)
	r.hibernate(true)
	if output := got(r.link.Console(t.Context(), "sv_gravity 1"))(t); output.Via != plugin.ViaRCON {
		t.Errorf("got %+v", output)
	}
	wantWords(t, r.Console("sv_gravity; sv_gravity 2"), `= "1"`)
	r.hibernate(false)
	r.wantResumed()
	wantWords(t, r.Console("sv_gravity"), `= "2"`)
}}

func TestFramesStopBetweenCalls(t *testing.T) {
	runSuite(t, framesStopBetweenCalls, simulate, bothCarriers)
}

func TestLiveFramesStopBetweenCalls(t *testing.T) {
	runSuite(t, framesStopBetweenCalls, liveRig, bothCarriers)
}

func TestLiveASlowIntentStaysOnTheSocket(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	r := liveRig(t, bothCarriers)
	r.Console("tf_bot_add 23")
	before := r.RoundTrips()
	reply := got(r.link.Send(t.Context(), plugin.ActionReproduce, json.RawMessage(`{"scenario":"spawn_bot","params":{"count":2}}`)))(t)
	if reply.Via != plugin.ViaSocket || !strings.Contains(reply.Error, "1 of 2 bots") || r.RoundTrips() == before {
		t.Errorf("got %+v after %d round trips", reply, r.RoundTrips()-before)
	}
}

// Some servers stop running frames without telling plugins that they hibernate.
func TestLiveFramesStopUnannounced(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	r := liveRig(t, bothCarriers)
	r.Console("mock_frames 0")
	wantWords(t, awaitProblem(t, r.link, "no_frames").Message, "runs no frames")
	if output := got(r.link.Console(t.Context(), "echo x"))(t); output.Via != plugin.ViaRCON || r.link.Status(t.Context()).Hibernating {
		t.Errorf("got %+v", output)
	}
	r.Console("mock_frames 1")
	r.wantResumed()
}
