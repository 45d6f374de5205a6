package main

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// demoInstructions come before the usual ones, since an agent does not see the terminal.
const demoInstructions = "This is a demo: the game is simulated, and its players are made up. " +
	"A plugin or scratch script is compiled and listed as running, but none of its code runs, so it prints and throws nothing.\n\n"

// refuseEval keeps eval from reporting that code ran, which is all that its result means.
func refuseEval(next router.Handler) router.Handler {
	return func(ctx context.Context, call *router.Call) (any, error) {
		if call.Procedure.Path() == "eval" && call.Procedure.Allows(call.Caller) == nil {
			return nil, router.Errorf(router.PreconditionFailed, "this game is simulated and runs no SourcePawn, so eval needs a real server")
		}
		return next(ctx, call)
	}
}
