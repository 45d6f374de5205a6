package stdio

import (
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	maxStarting = 4
	// startingTime is how long a call may keep the next from starting. One that
	// takes longer is most likely waiting for something, and holds no result yet.
	startingTime = 150 * time.Millisecond
)

// A pace starts calls a few at a time. Started all at once, they would all hold
// their results before the first showed that the client is not reading.
type pace struct {
	slots    chan struct{}
	starting sync.Map // the ids that hold a slot
}

func newPace() *pace { return &pace{slots: make(chan struct{}, maxStarting)} }

// start waits for a slot, and reports false if stop is closed first.
func (p *pace) start(id jsonrpc.ID, stop <-chan struct{}) bool {
	select {
	case p.slots <- struct{}{}:
	case <-stop:
		return false
	}
	if _, held := p.starting.LoadOrStore(id, true); held {
		<-p.slots
	}
	time.AfterFunc(startingTime, func() { p.release(id) })
	return true
}

func (p *pace) release(id jsonrpc.ID) {
	if _, held := p.starting.LoadAndDelete(id); held {
		<-p.slots
	}
}
