package plugin

import (
	"sync"
	"time"
)

// The engine writes a log line for each RCON command, unless sv_rcon_log is 0.
// Polls for someone who merely follows events use what other calls leave of one
// command in commandSpacing, so that an open panel adds few lines.
const (
	commandSpacing         = 1500 * time.Millisecond
	shortestFollowInterval = time.Second
	longestFollowInterval  = 5 * time.Second
)

// A pace tells how far the commands sent have run ahead of one in commandSpacing.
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

func (p *pace) ahead() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Until(p.caughtUp)
}

// followInterval is the wait before a follower's next poll.
func (p *pace) followInterval() time.Duration {
	return min(max(shortestFollowInterval, p.ahead()), longestFollowInterval)
}

// Slowdown tells a caller that polls for hours, as an open page does, how many
// times less often to ask. It is 1 on the socket. The engine logs each RCON
// command, so there it is 2, or 6 while all callers together send too many.
func (l *Link) Slowdown() int {
	switch {
	case l.remote == nil || l.socket.connected() != nil:
		return 1
	case l.remote.pace.ahead() > longestFollowInterval:
		return 6
	}
	return 2
}
