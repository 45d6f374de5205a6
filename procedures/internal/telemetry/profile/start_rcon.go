package profile

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const ledgerKey = "profiler"

// startOverRCON is for a game whose bridge plugin is absent or cannot profile. The socket
// would run the command inside one of that plugin's callbacks, which has crashed servers.
func (p *Profiler) startOverRCON(ctx context.Context) (session, error) {
	if err := p.started.Put(ledgerKey, nil); err != nil {
		return session{}, err
	}
	s := session{stop: func(ctx context.Context) (Run, error) { return Run{}, p.stopOverRCON(ctx) }}
	said, err := p.link.RCON(ctx, "sm prof start")
	switch {
	case errors.Is(err, plugin.ErrUnreachable):
		err = router.Errorf(router.PreconditionFailed, "profiling needs this version's bridge plugin, which `sourcemod-mcp init GAMEDIR` installs, or else RCON: %w", err)
		return session{}, errors.Join(err, p.started.Forget(ledgerKey))
	case err != nil:
		return s, err
	case strings.Contains(said, "already active"):
		return session{noReport: reasonBusy}, p.started.Forget(ledgerKey)
	case !strings.Contains(said, "Started profiling"):
		return session{noReport: "`sm prof start` did not start the profiler", printed: said}, p.started.Forget(ledgerKey)
	}
	if err = sleep(ctx, settleTime); err == nil {
		_, err = p.link.RCON(ctx, "vprof_reset")
	}
	return s, err
}

func (p *Profiler) stopOverRCON(ctx context.Context) error {
	if _, err := p.link.RCON(ctx, "sm prof stop"); err != nil {
		return fmt.Errorf("the profiler will be stopped once the game answers: %w", err)
	}
	return p.started.Forget(ledgerKey)
}

// Recover stops a profiler that a dead process, or a call that lost the game, started over RCON.
func (p *Profiler) Recover(ctx context.Context) error {
	if entries, err := p.started.Read(); len(entries) == 0 {
		return err // without taking the turn, which would refuse a caller
	}
	if !p.turn.TryLock() {
		return nil
	}
	defer p.turn.Unlock()
	return p.stopAbandoned(ctx)
}

func (p *Profiler) stopAbandoned(ctx context.Context) error {
	if entries, err := p.started.Read(); len(entries) == 0 {
		return err
	}
	if err := p.stopOverRCON(ctx); err != nil {
		return err
	}
	return sleep(ctx, settleTime)
}
