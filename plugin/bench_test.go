package plugin_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// BenchmarkLiveIntentsInFlight compares, in one run, 32 intents in flight on the
// socket with one at a time. Each iteration is 8 intents alone, then 256 by 32.
func BenchmarkLiveIntentsInFlight(b *testing.B) {
	const callers, rounds = 32, 8
	r := liveRig(b, socketOnly)
	run := func(callers int) time.Duration {
		var running sync.WaitGroup
		var left atomic.Int64
		left.Store(int64(callers * rounds))
		start := time.Now()
		for range callers {
			running.Go(func() {
				for left.Add(-1) >= 0 {
					if reply, err := r.link.Send(b.Context(), "ping", nil); err != nil || !reply.OK {
						b.Errorf("got %+v, %v", reply, err)
					}
				}
			})
		}
		running.Wait()
		return time.Since(start)
	}

	var alone, together time.Duration
	for b.Loop() {
		alone += run(1)
		together += run(callers)
	}
	b.ReportMetric(float64(b.N*rounds)/alone.Seconds(), "alone/s")
	b.ReportMetric(float64(b.N*rounds*callers)/together.Seconds(), "together/s")
	b.ReportMetric(callers*alone.Seconds()/together.Seconds(), "ratio")
}
