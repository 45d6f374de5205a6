// Package turns has locks, one for each subject, that a caller can stop waiting for.
package turns

import (
	"context"
	"sync"
)

// By lets one caller at a time work on each subject. The zero value works.
type By[Subject comparable] struct{ subjects sync.Map }

// Take waits for the subject's turn, which lasts until release.
func (b *By[Subject]) Take(ctx context.Context, subject Subject) (release func(), err error) {
	stored, _ := b.subjects.LoadOrStore(subject, make(chan struct{}, 1))
	turn := stored.(chan struct{})
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
