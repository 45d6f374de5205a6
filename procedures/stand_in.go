package procedures

import (
	"context"
	"errors"
	"os"
)

// A standIn is an empty database in a temporary folder, in place of a damaged one.
type standIn struct {
	dir    string
	damage error
}

func openOnStandIn(ctx context.Context, config Config, opts Options, damage error) (*App, error) {
	dir, err := os.MkdirTemp("", "sourcemod-mcp-")
	if err != nil {
		return nil, errors.Join(damage, err)
	}
	spare := &standIn{dir, damage}
	a, err := open(ctx, config, opts, dir)
	if err != nil {
		return nil, errors.Join(damage, err, spare.remove())
	}
	a.standIn = spare
	return a, nil
}

func (s *standIn) remove() error {
	if s == nil {
		return nil
	}
	return os.RemoveAll(s.dir)
}

// checkStore returns what is wrong with the database in dataDir.
func (a *App) checkStore(ctx context.Context) error {
	if a.standIn != nil {
		return a.standIn.damage
	}
	return a.store.Check(ctx)
}
