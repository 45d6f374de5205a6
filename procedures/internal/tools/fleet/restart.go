package fleet

import (
	"context"
	"fmt"
	"time"
)

const (
	// exitTime is how long a game may go on answering after it was told to exit.
	exitTime = 30 * time.Second
	// returnTime is how long it may then take to come back.
	returnTime      = 4 * time.Minute
	restartInterval = time.Second
)

// A runMarker is the game link. Tests of the waits replace it, since a fake clock cannot wait on a network.
type runMarker interface {
	MarkRun(context.Context) (sameRun func(context.Context) (bool, error), err error)
}

// watchRestart judges a command that ends the game's process by what becomes of
// the game. The command's own answer says nothing: a game that restarts well
// may give none, and one that never comes back may say ok.
func watchRestart(ctx context.Context, game runMarker, send func(context.Context) ending) ending {
	sameRun, markErr := game.MarkRun(ctx)
	switch end := send(ctx); {
	case end.verdict != succeeded && end.verdict != unknown:
		return end
	case markErr != nil:
		return ending{verdict: unknown, reason: unknownPrefix + ": the command was sent to a game that did not answer beforehand, so a restart cannot be seen"}
	}
	for sent := time.Now(); ; {
		select {
		case <-ctx.Done():
			return ending{verdict: unknown, reason: unknownPrefix + ": the command was sent, and this process ended before the game was seen to restart"}
		case <-time.After(restartInterval):
		}
		same, err := sameRun(ctx)
		switch waited := time.Since(sent).Round(time.Second); {
		case err == nil && !same:
			return ending{reason: fmt.Sprintf("the game restarted, and answered again after %v", waited)}
		case err == nil && waited >= exitTime:
			return ending{verdict: failed, reason: fmt.Sprintf("the command was sent, but %v later the game had not stopped", waited)}
		case waited >= returnTime:
			return ending{verdict: failed, reason: fmt.Sprintf("the game stopped answering, and %v later it had not come back", waited)}
		}
	}
}
