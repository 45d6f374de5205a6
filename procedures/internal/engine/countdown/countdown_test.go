package countdown_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/countdown"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestEachSecondIsReportedUntilTheWaitEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []router.Progress
		ctx := router.WithProgress(t.Context(), func(p router.Progress) { got = append(got, p) })
		countdown.Sleep(ctx, 0, "no wait")
		countdown.Sleep(ctx, 2500*time.Millisecond, "watching")
		time.Sleep(time.Minute)
		if want := "[{0 2.5 watching} {1 2.5 watching} {2 2.5 watching}]"; fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	})
}
