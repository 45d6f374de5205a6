// Package chore repeats work that needs a game server until it gets through.
package chore

import (
	"context"
	"time"
)

// retryInterval bounds how long a game that has come back waits for us.
const retryInterval = time.Second

// A Chore is work that is idle until there is some, and is then tried until it is done.
type Chore struct {
	try  func(context.Context) (done bool)
	wake chan struct{}
}

// New returns a chore for try, which must find its own work.
func New(try func(context.Context) (done bool)) *Chore {
	return &Chore{try: try, wake: make(chan struct{}, 1)}
}

// Wake says that there is new work. It does not block.
func (c *Chore) Wake() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// Run works until ctx ends. It starts with a try, for what an earlier process left.
func (c *Chore) Run(ctx context.Context) {
	for ctx.Err() == nil {
		var retry <-chan time.Time
		if !c.try(ctx) {
			retry = time.After(retryInterval)
		}
		select {
		case <-retry:
		case <-c.wake:
		case <-ctx.Done():
		}
	}
}
