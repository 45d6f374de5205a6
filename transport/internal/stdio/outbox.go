package stdio

import (
	"io"
	"sync"
)

// maxUnsentBytes is how far a client may fall behind in reading before we stop taking its requests.
const maxUnsentBytes = 8 << 20

// An outbox writes lines in order from a goroutine of its own, so that a client
// which has stopped reading blocks no handler and no shutdown.
type outbox struct {
	out io.Writer
	// broken is closed, after err is set, when a write fails.
	broken chan struct{}
	err    error

	mu     sync.Mutex
	lines  [][]byte
	unsent int
	// sent is closed and replaced after each write.
	sent chan struct{}
}

func newOutbox(out io.Writer) *outbox {
	return &outbox{out: out, broken: make(chan struct{}), sent: make(chan struct{})}
}

func (o *outbox) put(line []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.unsent == 0 {
		go o.drain()
	}
	o.lines = append(o.lines, line)
	o.unsent += len(line)
}

// drain writes until nothing is left. After a failure bytes stay unsent, so it is not started again.
func (o *outbox) drain() {
	for more := true; more; {
		o.mu.Lock()
		line := o.lines[0]
		o.lines[0], o.lines = nil, o.lines[1:]
		o.mu.Unlock()
		if _, err := o.out.Write(line); err != nil {
			o.err = err
			close(o.broken)
			return
		}
		o.mu.Lock()
		o.unsent -= len(line)
		more = o.unsent > 0
		close(o.sent)
		o.sent = make(chan struct{})
		o.mu.Unlock()
	}
}

func (o *outbox) backlog() (unsent int, sent <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.unsent, o.sent
}

// await waits until at most limit bytes are unsent. It gives up, and reports
// false, when stop is closed or the output is broken.
func (o *outbox) await(limit int, stop <-chan struct{}) bool {
	for unsent, sent := o.backlog(); unsent > limit; unsent, sent = o.backlog() {
		select {
		case <-sent:
		case <-o.broken:
			return false
		case <-stop:
			return false
		}
	}
	return true
}

// failure returns the error of the write that failed, if one has.
func (o *outbox) failure() error {
	select {
	case <-o.broken:
		return o.err
	default:
		return nil
	}
}
