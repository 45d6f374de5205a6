package scratch

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// DumpExtension ends the name of a handle dump, which is swept with the scripts.
const DumpExtension = ".handles"

// Sweep ends every script, and all that a crash of ours or of the Node server
// left. The files go now; the unloads are left to [Scripts.Tend].
func (s *Scripts) Sweep(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted, _, err := s.readLedger()
	for _, info := range wanted {
		err = errors.Join(err, s.ledger.Put(info.File, nil))
	}
	err = errors.Join(err,
		s.sweepFolder(ctx, workspace.Plugins, "."), s.sweepFolder(ctx, workspace.Plugins, loadFolder),
		s.sweepFolder(ctx, workspace.Scratch, "."), s.sweepFolder(ctx, workspace.Cfg, configFolder))
	if err != nil {
		s.Log.Warn("could not sweep every scratch file", "error", err)
	}
	s.reaper.Wake()
}

func (s *Scripts) sweepFolder(ctx context.Context, root workspace.Root, folder string) error {
	dir, err := s.Files.At(ctx, root, folder)
	if err != nil {
		return nil // a folder that we cannot reach holds nothing of ours
	}
	listing, err := dir.List(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range listing.Entries {
		if !isOurs(entry) {
			continue
		}
		if root == workspace.Plugins && path.Ext(entry.Name) == ".smx" {
			err = errors.Join(err, s.ledger.Put(path.Join(folder, entry.Name), nil))
		}
		err = errors.Join(err, dir.Discard(ctx, entry.Name))
	}
	return err
}

func isOurs(entry workspace.Entry) bool {
	if entry.Info.IsDir() {
		return strings.HasPrefix(entry.Name, spcomp.WorkPrefix)
	}
	isConfig := strings.HasPrefix(entry.Name, configPrefix+plugin.ScratchPrefix) && path.Ext(entry.Name) == ".cfg"
	return isConfig || isScratchFile(entry.Name)
}

func isScratchFile(file string) bool {
	return strings.HasPrefix(path.Base(file), plugin.ScratchPrefix) && slices.Contains([]string{".sp", ".smx", DumpExtension}, path.Ext(file))
}
