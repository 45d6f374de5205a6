package trpc

import (
	"context"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const maxStreamsPerCaller = 256

// streamCounts keeps one account from using up our connections. Visitors with no ID count as one.
type streamCounts struct {
	mu   sync.Mutex
	open map[string]int
}

// admit counts a stream until ctx ends.
func (s *streamCounts) admit(ctx context.Context, caller router.Caller) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[caller.ID] >= maxStreamsPerCaller {
		return router.Errorf(router.TooManyRequests, "the limit is %d open streams for an account", maxStreamsPerCaller)
	}
	if s.open == nil {
		s.open = map[string]int{}
	}
	s.open[caller.ID]++
	context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.open[caller.ID]--; s.open[caller.ID] == 0 {
			delete(s.open, caller.ID)
		}
	})
	return nil
}
