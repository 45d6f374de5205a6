package main

import (
	"runtime"
	"runtime/debug"
	"time"
)

// ballast makes the collector wait for this much more garbage. Our heap is so small that it would
// otherwise run every few calls. Nothing touches the ballast, so it takes no memory itself.
var ballast []byte //nolint:unused // it only has to stay alive

// tuneCollector also gives back, after a moment, the few megabytes of garbage
// that starting makes, which an idle process would keep for minutes.
func tuneCollector() {
	ballast = make([]byte, 8<<20)
	time.AfterFunc(500*time.Millisecond, func() {
		runtime.GC() // the encoders' pooled buffers outlast one collection
		debug.FreeOSMemory()
	})
}
