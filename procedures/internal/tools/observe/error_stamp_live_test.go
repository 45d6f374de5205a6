package observe_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/scripts"
)

func TestLiveErrorsUnderEachLogTimeFormat(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	if strings.Contains(game.Console("sm config LogTimeFormat"), "No such config option") {
		t.Skip("LogTimeFormat came with SourceMod 1.13")
	}
	t.Cleanup(func() { game.Console("sm config LogTimeFormat default") })
	for i, stamp := range []struct {
		format    string
		precision time.Duration
	}{
		{"%d/%m/%Y - %H:%M:%S", time.Second}, {"%Y-%m-%dT%H:%M:%S%z", time.Second}, {"%c", time.Second}, {"%b %d %I:%M:%S %p", time.Second},
		{"%s", time.Second}, {"%Y%m%d-%H%M%S", time.Second}, {"%H:%M", time.Minute}, {"%F", 24 * time.Hour}, {"default", time.Second},
	} {
		game.Console(fmt.Sprintf("sm config LogTimeFormat %q", stamp.format))
		name, start := fmt.Sprint("thrower", i), time.Now().Truncate(time.Second)
		game.Install(name, apptest.OnStart(`ThrowError("no hats");`))
		game.Console("sm plugins load " + name)
		end := time.Now()

		found := apptest.Call[observe.ErrorList](app, "get_errors", args{"plugin": name, "since": start}).Errors
		if len(found) == 0 || found[0].Message != "no hats" || len(found[0].Stack) < 2 || found[0].Line == 0 {
			t.Errorf("with %s, the errors are %+v", stamp.format, found)
			continue
		}
		if e := found[0]; e.LastAt.Before(start) || e.LastAt.After(end.Add(stamp.precision)) || e.TimeGuessed != (stamp.precision > time.Second) {
			t.Errorf("with %s, an error between %v and %v is %+v", stamp.format, start, end, e)
		}
		run := apptest.Call[scripts.Evaluation](app, "eval", args{"code": `PrintToServer("before"); ThrowError("thrown");`})
		if strings.TrimSpace(run.Output) != "before" || len(run.Exceptions) != 1 || run.Exceptions[0].Message != "thrown" {
			t.Errorf("with %s, eval gives %+v", stamp.format, run)
		}
	}
}
