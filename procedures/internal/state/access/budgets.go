package access

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Budgets gives each name the same allowance a minute, all of which may be
// spent at once.
type Budgets struct {
	perMinute int

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	swept   time.Time
}

// NewBudgets returns budgets that are all full.
func NewBudgets(perMinute int) *Budgets {
	return &Budgets{perMinute: perMinute, buckets: map[string]*rate.Limiter{}}
}

// Spend takes one from name's budget, and reports whether there was one.
func (b *Budgets) Spend(name string) bool { return b.take(name, 1) }

func (b *Budgets) refund(name string) { b.take(name, -1) }

func (b *Budgets) take(name string, n int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	b.forgetFull(now)
	bucket, ok := b.buckets[name]
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(b.perMinute)/60, b.perMinute)
		b.buckets[name] = bucket
	}
	return bucket.AllowN(now, n)
}

// forgetFull keeps strangers' names from piling up. A full bucket is the same as none.
func (b *Budgets) forgetFull(now time.Time) {
	if now.Sub(b.swept) < time.Minute {
		return
	}
	b.swept = now
	maps.DeleteFunc(b.buckets, func(_ string, bucket *rate.Limiter) bool {
		return bucket.TokensAt(now) >= float64(b.perMinute)
	})
}
