package plugintest

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcontest"
)

// engineTick is how often a TF2 server serves RCON.
const engineTick = 15 * time.Millisecond

// A consoleRCON is RCON in front of a console. It stops listening when the
// process exits, as if the port were the process's own.
type consoleRCON struct {
	*rcontest.Server
	console *console
	onTick  bool

	ready, closed chan struct{}
	roundTrips    int // as of the last command
}

func listenForConsole(c *console, address, password string, onTick bool) (*consoleRCON, error) {
	r := &consoleRCON{console: c, onTick: onTick, ready: make(chan struct{}), closed: make(chan struct{})}
	var err error
	if r.Server, err = rcontest.ListenAt(address, password, r.run); err != nil {
		return nil, err
	}
	close(r.ready)
	go func() {
		defer close(r.closed)
		<-c.exited
		r.Close()
	}()
	return r, nil
}

func (r *consoleRCON) run(command string) string {
	<-r.ready
	// Pipelined commands share a tick, so only the first of a batch waits.
	if trips := r.RoundTrips(); r.onTick && trips != r.roundTrips {
		r.roundTrips = trips
		time.Sleep(time.Until(time.Now().Truncate(engineTick).Add(engineTick)))
	}
	reply, err := r.console.run(context.Background(), command)
	if err != nil {
		r.Drop()
	}
	return reply
}
