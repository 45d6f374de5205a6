package procedures

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/router/budget"
)

// unbudgeted are the ways to stop whatever is using up an account's budget.
var unbudgeted = map[string]bool{"auth.sign_out": true, "keys.delete": true, "sessions.revoke": true}

// accountBudget limits the calls of each account. Its keys share one budget and
// its browsers another, so that a key in a loop leaves the panel to delete it with.
func accountBudget(perMinute int) router.Middleware {
	budgets := budget.New(perMinute)
	return func(next router.Handler) router.Handler {
		return func(ctx context.Context, call *router.Call) (any, error) {
			caller := call.Caller
			exempt := caller.ID == "" || access.IsLocal(caller) || unbudgeted[call.Procedure.Path()]
			spenders := "browsers"
			if access.HasKey(caller) {
				spenders = "keys"
			}
			if !exempt && !budgets.Spend(spenders+caller.ID) {
				return nil, router.Errorf(router.TooManyRequests,
					"the account %s is over its %d calls a minute (limits.callsPerMinute) for %s; wait and try again", caller.Name, perMinute, spenders)
			}
			return next(ctx, call)
		}
	}
}
