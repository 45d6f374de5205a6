// Package budget limits how often each of many names, such as keys, accounts
// or addresses, may do something. Doors and middleware both use it.
package budget

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// A Set gives each name the same allowance a minute, all of which may be spent
// at once. It is safe for concurrent use.
type Set struct {
	perMinute int

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	swept   time.Time
}

// New returns budgets that are all full. A perMinute of zero sets no limit.
func New(perMinute int) *Set {
	return &Set{perMinute: perMinute, buckets: map[string]*rate.Limiter{}}
}

// Spend takes one from name's budget, and reports whether there was one.
func (s *Set) Spend(name string) bool { return s.SpendN(name, 1) == 0 }

// Refund gives back what one [Set.Spend] took.
func (s *Set) Refund(name string) { s.SpendN(name, -1) }

// SpendN takes n from name's budget and returns 0, or takes nothing and returns
// how long the missing part takes to come back.
func (s *Set) SpendN(name string, n int) (wait time.Duration) {
	if s.perMinute <= 0 {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	s.forgetFull(now)
	bucket, ok := s.buckets[name]
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(s.perMinute)/60, s.perMinute)
		s.buckets[name] = bucket
	}
	if bucket.AllowN(now, n) {
		return 0
	}
	missing := float64(n) - bucket.TokensAt(now)
	return max(time.Duration(missing/float64(s.perMinute)*float64(time.Minute)), time.Millisecond)
}

// forgetFull keeps strangers' names from piling up. A full bucket is the same as none.
func (s *Set) forgetFull(now time.Time) {
	if now.Sub(s.swept) < time.Minute {
		return
	}
	s.swept = now
	maps.DeleteFunc(s.buckets, func(_ string, bucket *rate.Limiter) bool {
		return bucket.TokensAt(now) >= float64(s.perMinute)
	})
}
