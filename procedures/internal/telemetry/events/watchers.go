package events

import (
	"sync/atomic"
	"time"
)

// watchers counts those who wait for news, so that a loop can be slow while there are none.
type watchers struct {
	count atomic.Int64
	wake  signal
}

// add counts one more, until stop is called.
func (w *watchers) add() (stop func()) {
	if w.count.Add(1) == 1 {
		w.wake.raise()
	}
	return func() { w.count.Add(-1) }
}

// interval picks a loop's pace.
func (w *watchers) interval(watched, idle time.Duration) time.Duration {
	if w.count.Load() > 0 {
		return watched
	}
	return idle
}

// A signal wakes one loop. Raising it never blocks, and twice is as once.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
