package chore

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestChoreRetriesUntilDoneAndThenWaitsToBeWoken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := make(chan struct{}, 100)
		c := New(func(context.Context) bool {
			tries <- struct{}{}
			return len(tries) >= 3
		})
		go c.Run(t.Context())

		time.Sleep(time.Hour)
		if len(tries) != 3 {
			t.Fatalf("%d tries, want 3", len(tries))
		}
		c.Wake()
		synctest.Wait()
		if len(tries) != 4 {
			t.Fatalf("%d tries after a wake, want 4", len(tries))
		}
	})
}
