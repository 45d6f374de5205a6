package plugin

import "time"

// LastHeard returns when the game last answered this Link, or the zero time if it never has.
func (l *Link) LastHeard() time.Time {
	if at := l.heard.Load(); at != nil {
		return *at
	}
	return time.Time{}
}

func (l *Link) noteHeard(answered bool) {
	if answered {
		l.heard.Store(new(time.Now()))
	}
}
