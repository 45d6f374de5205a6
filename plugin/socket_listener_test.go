package plugin_test

import (
	"io"
	"net"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// A game whose frames stop just after the plugin dials never sends its greeting.
func TestAMissingGreetingIsNotBlamedOnACurrentPlugin(t *testing.T) {
	t.Parallel()
	r := simulate(t, rconOnly)
	r.hibernate(true)
	conn := got(net.Dial("tcp", r.config.Listen))(t)
	defer conn.Close()
	got(conn.Write(intentFrame("1", "ping", "{}")))(t)
	got(io.ReadAll(conn))(t)
	if problems := r.link.Status(t.Context()).Problems; len(problems) != 1 || problems[0].Code != "no_frames" {
		t.Errorf("got %+v", problems)
	}
}

func TestABusyPortIsRetriedWhileRCONWorks(t *testing.T) {
	t.Parallel()
	holder := got(net.Listen("tcp", "127.0.0.1:0"))(t)
	sim := startSimulator(t, plugintest.Options{})
	link, _ := runLink(t, plugin.Config{Listen: holder.Addr().String(), RCONAddress: sim.RCONAddress, RCONPassword: sim.RCONPassword})
	wantWords(t, awaitProblem(t, link, "port_busy").Remedy, "socket.port")
	got(link.State(t.Context()))(t)

	_ = holder.Close()
	sim.Dial(link.Address(), plugin.Tokens{})
	awaitStatus(t, link, "the socket is served", func(s plugin.Status) bool { return s.Via == plugin.ViaSocket && len(s.Problems) == 0 })
}

func TestABurstOutrunsTheSocketsWindow(t *testing.T) {
	t.Parallel()
	r := simulate(t, socketOnly)
	for range 8000 {
		r.sim.Emit("burst", nil)
	}
	for i, event := range watchEvents(t, r.link).await("burst", 8000) {
		if event.Seq != int64(i+1) || event.Lost != 0 {
			t.Fatalf("event %d is %+v", i, event)
		}
	}
}
