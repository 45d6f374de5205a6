package web

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// budgets gives each key so many calls a minute, which it may spend at once.
type budgets struct {
	perMinute int

	mu    sync.Mutex
	byKey map[string]*rate.Limiter
}

func newBudgets(perMinute int) *budgets {
	return &budgets{perMinute: perMinute, byKey: map[string]*rate.Limiter{}}
}

// spend takes calls from a key's budget and returns 0, or takes nothing and returns how long to wait.
func (b *budgets) spend(key string, calls int) time.Duration {
	if b.perMinute <= 0 {
		return 0
	}
	now := time.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	budget := b.byKey[key]
	if budget == nil {
		// A full budget is the same as none, so keys that are gone cost nothing for long.
		maps.DeleteFunc(b.byKey, func(_ string, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(b.perMinute) })
		budget = rate.NewLimiter(rate.Limit(b.perMinute)/60, b.perMinute)
		b.byKey[key] = budget
	}
	if budget.AllowN(now, calls) {
		return 0
	}
	lacking := float64(calls) - budget.TokensAt(now)
	return max(time.Duration(lacking/float64(b.perMinute)*float64(time.Minute)), time.Millisecond)
}
