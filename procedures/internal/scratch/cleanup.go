package scratch

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// DumpExtension ends the name of a handle dump, which is swept with the scripts.
const DumpExtension = ".handles"

func isScratchFile(file string) bool {
	return strings.HasPrefix(path.Base(file), workspace.ScratchPrefix) && slices.Contains([]string{".sp", ".smx", DumpExtension}, path.Ext(file))
}

// dispose gets rid of a plugin that is in hand. If it fails, the reaper goes on.
func (s *Scripts) dispose(ctx context.Context, file string, mayBeLoaded bool) error {
	err := s.removeFiles(file)
	if mayBeLoaded {
		err = errors.Join(err, s.unload(ctx, file))
	}
	if err == nil {
		err = s.ledger.forget(file)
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
		s.leaveToReaper(file)
		return
	}
	_ = s.dispose(ctx, file, loaded) // the reaper finishes what this cannot
}

// leaveToReaper is dispose without the wait for the game.
func (s *Scripts) leaveToReaper(file string) {
	_ = s.removeFiles(file) // the reaper tries again
	s.release(file)
	s.reaper.Wake()
}

func (s *Scripts) release(file string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.inHand, file)
}

func (s *Scripts) removeFiles(file string) error {
	source := strings.TrimSuffix(path.Base(file), ".smx") + ".sp"
	return errors.Join(s.removeFrom(workspace.Plugins, file), s.removeFrom(workspace.Scratch, source))
}

func (s *Scripts) removeFrom(root workspace.Root, name string) error {
	if s.Files.Dir(root) == "" {
		return nil
	}
	return remove(filepath.Join(s.Files.Dir(root), name))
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
	_, unwanted, err := s.ledger.read()
	unwanted = slices.DeleteFunc(unwanted, func(file string) bool { return s.inHand[file] })
	s.mu.Unlock()

	// Files go first, as they need no game.
	stuck := map[string]error{}
	for _, file := range unwanted {
		stuck[file] = s.removeFiles(file)
	}
	for _, file := range unwanted {
		if failed := s.unload(ctx, file); failed != nil {
			return false
		}
		if stuck[file] != nil {
			s.Log.Warn("a scratch file cannot be removed", "error", stuck[file])
		}
		err = errors.Join(err, s.ledger.forget(file))
	}
	return err == nil
}

// Sweep ends every script, and all that a crash of ours or of the Node server
// left. The files go now; the unloads are left to [Scripts.Tend].
func (s *Scripts) Sweep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted, _, err := s.ledger.read()
	for _, info := range wanted {
		err = errors.Join(err, s.ledger.condemn(info.File))
	}
	err = errors.Join(err, s.sweepFolder(workspace.Plugins, "."), s.sweepFolder(workspace.Plugins, loadFolder), s.sweepFolder(workspace.Scratch, "."))
	if err != nil {
		s.Log.Warn("could not sweep every scratch file", "error", err)
	}
	s.reaper.Wake()
}

func (s *Scripts) sweepFolder(root workspace.Root, folder string) error {
	dir, err := s.Files.Resolve(root, folder)
	if err != nil {
		return nil // a folder that we cannot reach holds nothing of ours
	}
	entries, err := os.ReadDir(dir.Abs)
	err = unlessMissing(err)
	for _, entry := range entries {
		name, abs := entry.Name(), filepath.Join(dir.Abs, entry.Name())
		switch {
		case entry.IsDir() && strings.HasPrefix(name, spcomp.WorkPrefix):
			err = errors.Join(err, os.RemoveAll(abs))
		case entry.IsDir() || !isScratchFile(name):
		case root == workspace.Plugins && path.Ext(name) == ".smx":
			err = errors.Join(err, s.ledger.condemn(path.Join(folder, name)), remove(abs))
		default:
			err = errors.Join(err, remove(abs))
		}
	}
	return err
}
