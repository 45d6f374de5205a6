package plugin

import (
	"sync"
	"time"
)

// The engine writes a log line for each RCON command, unless sv_rcon_log is 0.
// Polls for someone who merely follows events use what other calls leave of one
// command a second, so that an open panel adds few lines.
const (
	commandSpacing        = time.Second
	longestFollowInterval = 5 * time.Second
)

// A pace tells how far the commands sent have run ahead of one a second.
type pace struct {
	mu       sync.Mutex
	caughtUp time.Time
}

func (p *pace) count(commands int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	ahead := max(0, time.Until(p.caughtUp)) + time.Duration(commands)*commandSpacing
	p.caughtUp = time.Now().Add(min(ahead, 2*longestFollowInterval)) // a burst is soon forgotten
}

// followInterval is the wait before a follower's next poll.
func (p *pace) followInterval() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return min(max(commandSpacing, time.Until(p.caughtUp)), longestFollowInterval)
}
