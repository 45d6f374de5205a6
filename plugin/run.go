package plugin

import (
	"context"
)

// A sighting is what identifies one run of the game, as far as it is known. Each
// part ends with the game: the bridge plugin's boot id, and either connection.
type sighting struct {
	boot           string
	peer           *peer
	rconConnection int
}

func (s sighting) continues(earlier sighting) bool {
	return s.boot != "" && s.boot == earlier.boot ||
		s.peer != nil && s.peer == earlier.peer ||
		s.rconConnection != 0 && s.rconConnection == earlier.rconConnection
}

// MarkRun notes which run of the game is up. sameRun later reports whether that
// run is sure to be up still, so it is false after a crash and a quick restart.
// It is false too where that cannot be told: when the connection has broken, and
// the bridge plugin is absent or has been reloaded.
func (l *Link) MarkRun(ctx context.Context) (sameRun func(context.Context) (bool, error), err error) {
	marked, err := l.sight(ctx)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (bool, error) {
		now, err := l.sight(ctx)
		return err == nil && now.continues(marked), err
	}, nil
}

func (l *Link) sight(ctx context.Context) (sighting, error) {
	seen, err := carry(ctx, l, job[sighting]{
		overSocket: func(ctx context.Context, a *attempt) (sighting, error) {
			reply, err := first(a.send(ctx, pingIntent()))
			return sighting{boot: parsePong(reply).Boot, peer: a.peer}, err
		},
		overRCON: func(ctx context.Context, r *remote) (sighting, error) {
			reply, err := r.send(ctx, pingIntent())
			if lacksPlugin(err) {
				err = nil
			}
			return sighting{boot: parsePong(reply).Boot, rconConnection: r.client.Connections()}, err
		},
	})
	return seen, changedNothing(err)
}
