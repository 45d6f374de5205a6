package scratch

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// AutoExecConfig has SourceMod write cfg/sourcemod/plugin.NAME.cfg.
const configFolder, configPrefix = "sourcemod", "plugin."

// dispose gets rid of a plugin that is in hand. If it fails, the reaper goes on.
func (s *Scripts) dispose(ctx context.Context, file string, mayBeLoaded bool) error {
	err := s.removeFiles(ctx, file)
	if mayBeLoaded {
		err = errors.Join(err, s.unload(ctx, file))
	}
	if err == nil {
		err = s.ledger.Forget(file)
	}
	s.release(file)
	if err != nil {
		s.reaper.Wake()
	}
	return err
}

// abandon ends a launch that is not kept. A game that has just failed to answer is not waited for again.
func (s *Scripts) abandon(ctx context.Context, file string, loaded bool, cause error) {
	if errors.Is(cause, plugin.ErrOutcomeUnknown) {
		s.leaveToReaper(ctx, file)
		return
	}
	_ = s.dispose(ctx, file, loaded) // the reaper finishes what this cannot
}

// leaveToReaper is dispose without the wait for the game.
func (s *Scripts) leaveToReaper(ctx context.Context, file string) {
	_ = s.removeFiles(ctx, file) // the reaper tries again
	s.release(file)
	s.reaper.Wake()
}

func (s *Scripts) release(file string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.inHand, file)
}

func (s *Scripts) removeFiles(ctx context.Context, file string) error {
	ctx, name := context.WithoutCancel(ctx), plugin.Name(file).Stem()
	config := make(chan error, 1) // alongside, as each may take round trips
	go func() { config <- s.discard(ctx, workspace.Cfg, path.Join(configFolder, configPrefix+name+".cfg")) }()
	return errors.Join(s.discard(ctx, workspace.Plugins, file), s.discard(ctx, workspace.Scratch, name+".sp"), <-config)
}

func (s *Scripts) discard(ctx context.Context, root workspace.Root, name string) error {
	folder, err := s.Files.At(ctx, root, path.Dir(name))
	if errors.Is(err, gamefs.ErrUnreachable) {
		return err
	} else if err != nil {
		return nil // a folder that we cannot reach holds nothing of ours
	}
	return folder.Discard(ctx, path.Base(name))
}

func (s *Scripts) unload(ctx context.Context, file string) error {
	change, err := s.Link.Unload(ctx, file)
	switch {
	case errors.Is(err, plugin.ErrInvalid):
		return nil // a leftover with a name that no command can have loaded
	case err == nil && change.Loaded:
		return errors.New(change.Reason)
	}
	return err
}

// Tend gets rid of unwanted plugins as soon as the game can be reached, until ctx ends.
func (s *Scripts) Tend(ctx context.Context) { s.reaper.Run(ctx) }

// Reap tries once to get rid of every unwanted plugin, and reports whether none is left.
func (s *Scripts) Reap(ctx context.Context) (done bool) {
	s.mu.Lock()
	_, unwanted, err := s.readLedger()
	unwanted = slices.DeleteFunc(unwanted, func(file string) bool { return s.inHand[file] })
	s.mu.Unlock()

	for _, file := range unwanted {
		_ = s.removeFiles(ctx, file) // at once, as that needs no game; a failure is logged below
	}
	for _, file := range unwanted {
		if s.unload(ctx, file) != nil {
			return false
		}
		// Again, because a load that was still under way may have made a config since.
		if stuck := s.removeFiles(ctx, file); errors.Is(stuck, gamefs.ErrUnreachable) {
			return false
		} else if stuck != nil {
			s.Log.Warn("a scratch file cannot be removed", "error", stuck)
		}
		err = errors.Join(err, s.ledger.Forget(file))
	}
	return err == nil
}
