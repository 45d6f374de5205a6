package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// The engine logs each RCON command, so polls are rare unless someone waits.
	idlePollInterval    = 10 * time.Second
	watchedPollInterval = 200 * time.Millisecond
	handleRetry         = time.Second
)

// An Event is something that happened in the game.
type Event struct {
	// Boot and Seq name the event. Boot is new each time the plugin loads, and
	// Seq counts from 1 in each boot. The older plugin's events have neither.
	Boot string
	Seq  int64
	// Lost counts the events that a full backlog dropped just before this one.
	Lost    int64
	At      time.Time
	Action  string
	Payload json.RawMessage
}

// Events passes the game's events to handle, in order and in batches, until ctx
// ends, and then returns nil. Only one call may run at a time.
//
// A batch is acknowledged to the plugin once handle returns nil. After an error
// its events are offered again. One Link repeats no other event, but a new one
// may get what its forerunner had handled and not yet acknowledged, so a store
// should drop repeats by Boot and Seq.
func (l *Link) Events(ctx context.Context, handle func(context.Context, []Event) error) error {
	if l.inbox.hasReader.Swap(true) {
		return errors.New("the link's events already have a reader")
	}
	defer l.inbox.hasReader.Store(false)

	reader := &eventReader{Link: l, handle: handle}
	poll := time.NewTimer(0)
	defer poll.Stop()
	for ctx.Err() == nil {
		var err error
		select {
		case <-ctx.Done():
		case <-l.inbox.arrived:
			err = reader.drain(ctx)
		case <-l.inbox.watched:
			poll.Reset(0)
		case <-poll.C:
			err = reader.fetch(ctx)
			poll.Reset(l.pollInterval())
		case flushed := <-l.inbox.flushes:
			err = reader.fetch(ctx)
			flushed <- err
			poll.Reset(l.pollInterval()) // that was a poll too
		}
		if err != nil && ctx.Err() == nil {
			l.log.Warn("events were not handled, and will be offered again", "error", err)
			pause(ctx, handleRetry)
			nudge(l.inbox.arrived)
		}
	}
	return nil
}

// Watch makes [Link.Events] poll RCON five times a second, not every 10 s, until
// stop is called. It changes nothing while events come over the socket.
func (l *Link) Watch() (stop func()) { return l.quicken(&l.inbox.watchers) }

// Follow is [Link.Watch] for someone who stays for hours, as an open page does.
// The engine logs each RCON command, so it polls every 1 to 5 s: less often the
// more other commands are sent.
func (l *Link) Follow() (stop func()) { return l.quicken(&l.inbox.followers) }

func (l *Link) quicken(waiting *atomic.Int64) (stop func()) {
	if waiting.Add(1) == 1 {
		nudge(l.inbox.watched)
	}
	return sync.OnceFunc(func() { waiting.Add(-1) })
}

// Flush returns once the events that wait in the game have been handled, without
// waiting for the next poll. It waits for [Link.Events] to start, and fails only
// if ctx ends or the handler fails: a game that cannot be reached has no events.
func (l *Link) Flush(ctx context.Context) error {
	ctx, cancel := withDefaultTimeout(ctx)
	defer cancel()
	flushed := make(chan error, 1)
	for flushes := l.inbox.flushes; ; flushes = nil {
		select {
		case flushes <- flushed:
		case err := <-flushed:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// rescueEvents has the events handled that would go with the bridge plugin.
func (l *Link) rescueEvents(ctx context.Context) {
	if !l.inbox.hasReader.Load() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, halfAtMost(ctx, defaultTimeout))
	defer cancel()
	if err := l.Flush(ctx); err != nil {
		l.log.Warn("events may be lost with the bridge plugin", "error", err)
	}
}

func (l *Link) pollInterval() time.Duration {
	switch {
	case l.inbox.watchers.Load() > 0:
		return watchedPollInterval
	case l.inbox.followers.Load() > 0 && l.remote != nil:
		return l.remote.pace.followInterval()
	}
	return idlePollInterval
}
