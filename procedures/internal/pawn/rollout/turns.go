package rollout

import (
	"context"
)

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
