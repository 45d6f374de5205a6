package fleet

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A fanOut is one errand for each of several servers.
type fanOut struct {
	errand
	servers []string
	// inOrder takes one server at a time, and stops at the first that is not ok.
	inOrder bool
}

// rehearse returns what is to be confirmed on all the servers, and how the rehearsal ended on each.
func (f fanOut) rehearse(ctx context.Context) ([]gate.Risk, []ending) {
	risks, endings := make([][]gate.Risk, len(f.servers)), make([]ending, len(f.servers))
	var all sync.WaitGroup
	for i, server := range f.servers {
		all.Go(func() { risks[i], endings[i] = f.with("server", server).rehearse(ctx) })
	}
	all.Wait()
	return slices.Concat(risks...), endings
}

// run returns an ending for each server, also when ctx ends.
func (f fanOut) run(ctx context.Context) []ending {
	endings := make([]ending, len(f.servers))
	scheduled := scheduledRunOf(ctx)
	var finished atomic.Int64
	runOn := func(i int) {
		report := func(step string) {
			router.ReportProgress(ctx, router.Progress{Done: float64(finished.Load()), Total: float64(len(f.servers)), Message: f.servers[i] + ": " + step})
		}
		if ctx.Err() != nil {
			endings[i] = skip("not run, because the call was canceled")
			return
		}
		report("running " + f.tool.ToolName())
		ctx := router.WithProgress(ctx, func(p router.Progress) { report(p.Message) })
		if scheduled != nil {
			endings[i] = scheduled.on(ctx, f.servers[i], f.errand)
		} else {
			endings[i] = f.with("server", f.servers[i]).run(ctx)
		}
		finished.Add(1)
		report("finished")
	}

	var all sync.WaitGroup
	for i := range f.servers {
		if !f.inOrder {
			all.Go(func() { runOn(i) })
		} else if bad := slices.IndexFunc(endings[:i], func(end ending) bool { return end.verdict != succeeded }); bad >= 0 {
			endings[i] = skip("not run, because stopOnFailure stopped at " + f.servers[bad])
		} else {
			runOn(i)
		}
	}
	all.Wait()
	if scheduled != nil {
		scheduled.sumUp(f.servers, endings)
	}
	return endings
}
