package procedures

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A timeLimit is how long a call of a procedure may run, through any door.
type timeLimit time.Duration

const usualTimeLimit = timeLimit(time.Minute)

// A procedure that rightly takes longer says so on its line of the routes.
var (
	// slow is for one that compiles, waits for another plugin change, or waits for the game to do something.
	slow = router.Meta(timeLimit(3 * time.Minute))
	// waits is for one whose caller chooses a wait of up to five minutes.
	waits = router.Meta(timeLimit(5*time.Minute + 45*time.Second))
	// transfers is for one that may move a gigabyte over a network.
	transfers = router.Meta(timeLimit(20 * time.Minute))
	// relays is for one that only makes other calls, each of which has its own limit.
	relays = router.Meta(timeLimit(24 * time.Hour))
)

func timeLimitOf(p *router.Procedure) time.Duration {
	limit, _ := router.MetaOf[timeLimit](p)
	return time.Duration(cmp.Or(limit, usualTimeLimit))
}

// withinTimeLimit ends each query and mutation at its time limit.
func withinTimeLimit(next router.Handler) router.Handler {
	return func(ctx context.Context, call *router.Call) (any, error) {
		p := call.Procedure
		if p.Kind() == router.KindSubscription {
			return next(ctx, call)
		}
		limit := timeLimitOf(p)
		if callers, ok := ctx.Deadline(); ok && time.Until(callers) < limit {
			return next(ctx, call)
		}
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		result, err := next(unannounced{ctx}, call)
		if _, explained := errors.AsType[*router.Error](err); explained || ctx.Err() == nil || !errors.Is(err, context.DeadlineExceeded) {
			return result, err
		}
		if p.Kind() == router.KindMutation {
			return nil, router.Errorf(router.Timeout,
				"outcome unknown: the call was stopped at its time limit of %v; check whether it took effect before you repeat it", limit)
		}
		return nil, router.Errorf(router.Timeout, "the call was stopped at its time limit of %v", limit)
	}
}

// An unannounced context ends at its deadline, but does not say that it has one.
// The link takes a deadline for how long to wait on the game, and would spend a
// whole call's time on one frozen request, in place of its own short timeout.
type unannounced struct{ context.Context }

func (unannounced) Deadline() (time.Time, bool) { return time.Time{}, false }
