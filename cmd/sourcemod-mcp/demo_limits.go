package main

import (
	"context"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// demoInstructions come before the usual ones, since an agent does not see the terminal.
const demoInstructions = "This is a demo: the game is simulated, and its players are made up. " +
	"A plugin is compiled and listed as running, but none of its code runs, so it prints and throws nothing. Its one crash was staged as it started.\n\n"

// refuseScripts keeps from reporting that code ran the tools whose results mean nothing else.
func refuseScripts(next router.Handler) router.Handler {
	return func(ctx context.Context, call *router.Call) (any, error) {
		if path := call.Procedure.Path(); slices.Contains([]string{"eval", "run_scratch", "run_tests", "profile"}, path) && call.Procedure.Allows(call.Caller) == nil {
			return nil, router.Errorf(router.PreconditionFailed, "this game is simulated and runs no SourcePawn, so %s needs a real server", path)
		}
		return next(ctx, call)
	}
}
