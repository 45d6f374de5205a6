package stdio

import (
	"runtime/metrics"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// The window is how many calls may be at work. Each small result widens it, so
	// that many small calls overlap. A large one narrows it again, as does a pause.
	minWindow, maxWindow = 4, 32
	largeBytes           = 64 << 10
	pauseTime            = time.Second

	// If the process is idle after quietTime, its calls are waiting for something,
	// and building no result. Time alone cannot tell that from a slow machine.
	quietTime = 100 * time.Millisecond
	// maxDelay is for a process that other work keeps busy.
	maxDelay = 2 * time.Second
)

// A pace starts calls a few at a time. Started all at once, they would all hold
// their results before the first showed that the client is not reading.
type pace struct {
	// finished is signaled after each call.
	finished chan struct{}

	mu         sync.Mutex
	atWork     map[jsonrpc.ID]bool
	window     int
	lastResult time.Time
}

func newPace() *pace { return &pace{finished: make(chan struct{}, 1), atWork: map[jsonrpc.ID]bool{}} }

// start waits until a call may start, and reports false if stop is closed first.
func (p *pace) start(id jsonrpc.ID, stop <-chan struct{}) bool {
	for began := time.Now(); !p.tryStart(id); {
		select {
		case <-stop:
			return false
		case <-p.finished:
		case <-time.After(quietTime):
			if othersAreIdle() || time.Since(began) >= maxDelay {
				p.mu.Lock()
				clear(p.atWork)
				p.mu.Unlock()
			}
		}
	}
	return true
}

func (p *pace) tryStart(id jsonrpc.ID) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.lastResult) > pauseTime {
		p.window = minWindow
	}
	if len(p.atWork) >= p.window {
		return false
	}
	p.atWork[id] = true
	return true
}

func (p *pace) finish(id jsonrpc.ID, resultBytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.atWork, id)
	p.window, p.lastResult = min(p.window+1, maxWindow), time.Now()
	if resultBytes >= largeBytes {
		p.window = minWindow
	}
	select {
	case p.finished <- struct{}{}:
	default:
	}
}

// othersAreIdle reports whether no goroutine but this one has work to do.
func othersAreIdle() bool {
	counts := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(counts)
	return counts[0].Value.Uint64()+counts[1].Value.Uint64() <= 1
}
