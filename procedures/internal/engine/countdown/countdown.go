// Package countdown shows a caller that a timed wait is still going.
package countdown

import (
	"context"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Start reports the seconds waited as the call's progress: at once, and then
// each second until stop is called. A wait of no time reports nothing.
func Start(ctx context.Context, wait time.Duration, message string) (stop func()) {
	if wait <= 0 {
		return func() {}
	}
	began, stopped := time.Now(), make(chan struct{})
	report := func() {
		waited := min(time.Since(began).Round(time.Second), wait)
		router.ReportProgress(ctx, router.Progress{Done: waited.Seconds(), Total: wait.Seconds(), Message: message})
	}
	report()
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for ticks := time.Tick(time.Second); ; report() {
			select {
			case <-ticks:
			case <-stopped:
				return
			}
		}
	})
	return func() { close(stopped); ticking.Wait() }
}

// Sleep waits for all of wait, even if ctx ends, and reports as [Start] does.
func Sleep(ctx context.Context, wait time.Duration, message string) {
	defer Start(ctx, wait, message)()
	time.Sleep(wait)
}
