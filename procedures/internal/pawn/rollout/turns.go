package rollout

import (
	"context"
	"sync"
)

// Turns lets one caller at a time work on each subject. The zero value works.
type Turns struct{ bySubject sync.Map }

// Take waits for the subject's turn, which lasts until release.
func (t *Turns) Take(ctx context.Context, subject string) (release func(), err error) {
	stored, _ := t.bySubject.LoadOrStore(subject, make(chan struct{}, 1))
	turn := stored.(chan struct{})
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// inTurn runs change while no other plugin of the server is being changed, so
// that another caller's failure is not blamed on a build that is being watched.
func inTurn[T any](ctx context.Context, r *Rollouts, change func() (T, error)) (result T, err error) {
	release, err := r.turns.Take(ctx, "")
	if err != nil {
		return result, err
	}
	defer release()
	return change()
}
