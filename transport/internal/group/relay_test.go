package group_test

import (
	"context"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
)

func TestProgressQuestionsAndCancellingCrossProcesses(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	joinChores := func(name string) *process {
		p := newProcess(dir, name, "v1")
		p.routes = p.Chores(p.Middleware())
		return p.join(t)
	}
	a, b := joinChores("a"), joinChores("b")

	seen := make(chan router.Progress, 1)
	ctx, cancel := context.WithCancel(router.WithProgress(t.Context(), func(p router.Progress) { seen <- p }))
	result := b.callLater(ctx, "sweep")
	if got := <-seen; got != (router.Progress{Done: 1, Total: 2, Message: "sweeping"}) {
		t.Errorf("the progress is %+v", got)
	}
	<-a.Held
	cancel()
	expect(t, <-result, "CLIENT_CLOSED_REQUEST outcome unknown")
	doortest.Eventually(t, "the leader's handler has ended", a.Idle)

	expect(t, b.call(t.Context(), "clear", ""), `"no agent"`)
	for _, answer := range []router.Answer{router.Pending, router.Approved, router.Declined, router.Unreachable} {
		ctx := router.WithAsker(t.Context(), func(question string) router.Answer {
			expect(t, question, "Clear a?")
			return answer
		})
		expect(t, b.call(ctx, "clear", ""), `"`+string(answer)+`"`)
	}
}
