package scratch

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// DumpExtension ends the name of a handle dump, which is swept with the scripts.
const DumpExtension = ".handles"

// Sweep ends every script, and all that a crash of ours or of the Node server
// left. The files go now; the unloads are left to [Scripts.Tend].
func (s *Scripts) Sweep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted, _, err := s.ledger.read()
	for _, info := range wanted {
		err = errors.Join(err, s.ledger.condemn(info.File))
	}
	err = errors.Join(err,
		s.sweepFolder(workspace.Plugins, "."), s.sweepFolder(workspace.Plugins, loadFolder),
		s.sweepFolder(workspace.Scratch, "."), s.sweepFolder(workspace.Cfg, configFolder))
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
	entries, err := dir.List()
	err = unlessMissing(err)
	for _, entry := range entries {
		if !isOurs(entry) {
			continue
		}
		if root == workspace.Plugins && path.Ext(entry.Name) == ".smx" {
			err = errors.Join(err, s.ledger.condemn(path.Join(folder, entry.Name)))
		}
		err = errors.Join(err, dir.Discard(entry.Name))
	}
	return err
}

func isOurs(entry workspace.Entry) bool {
	if entry.Info.IsDir() {
		return strings.HasPrefix(entry.Name, spcomp.WorkPrefix)
	}
	isConfig := strings.HasPrefix(entry.Name, configPrefix+workspace.ScratchPrefix) && path.Ext(entry.Name) == ".cfg"
	return isConfig || isScratchFile(entry.Name)
}

func isScratchFile(file string) bool {
	return strings.HasPrefix(path.Base(file), workspace.ScratchPrefix) && slices.Contains([]string{".sp", ".smx", DumpExtension}, path.Ext(file))
}
