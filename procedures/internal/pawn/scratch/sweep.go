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

type folderOfRoot struct {
	root   workspace.Root
	folder string
}

var sweptFolders = []folderOfRoot{{workspace.Plugins, "."}, {workspace.Plugins, loadFolder}, {workspace.Scratch, "."}, {workspace.Cfg, configFolder}}

// Sweep ends every script, and all that a crash of ours or of the Node server
// left. The files go now; the unloads are left to [Scripts.Tend].
func (s *Scripts) Sweep(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted, _, err := s.readLedger()
	for _, info := range wanted {
		err = errors.Join(err, s.ledger.Put(info.File, nil))
	}
	for _, swept := range sweptFolders {
		err = errors.Join(err, s.sweepFolder(ctx, swept.root, swept.folder))
	}
	if err != nil {
		s.Log.Warn("could not sweep every scratch file", "error", err)
	}
	s.reaper.Wake()
}

func (s *Scripts) sweepFolder(ctx context.Context, root workspace.Root, folder string) error {
	if s.Files.IsRemote(s.Files.Dir(root)) {
		return nil // we must not wait for its host, and the ledger names all that we put there
	}
	dir, err := s.Files.At(ctx, root, folder)
	if err != nil {
		return nil // a folder that we cannot reach holds nothing of ours
	}
	listing, err := dir.List(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range listing.Entries {
		if !isOurs(entry.Name, entry.Info.IsDir()) {
			continue
		}
		if root == workspace.Plugins && path.Ext(entry.Name) == ".smx" {
			err = errors.Join(err, s.ledger.Put(path.Join(folder, entry.Name), nil))
		}
		err = errors.Join(err, dir.Discard(ctx, entry.Name))
	}
	return err
}

// Sweeps reports whether [Scripts.Sweep] would delete a file at p.
func Sweeps(p workspace.Path) bool {
	return slices.ContainsFunc(sweptFolders, func(swept folderOfRoot) bool {
		rest, inside := strings.CutPrefix(p.Rel(), strings.TrimPrefix(swept.folder+"/", "./"))
		name, _, isDir := strings.Cut(rest, "/")
		return swept.root == p.Root && inside && isOurs(name, isDir)
	})
}

func isOurs(name string, isDir bool) bool {
	if isDir {
		return strings.HasPrefix(name, spcomp.WorkPrefix)
	}
	isConfig := strings.HasPrefix(name, configPrefix+plugin.ScratchPrefix) && path.Ext(name) == ".cfg"
	return isConfig || isScratchFile(name)
}

func isScratchFile(file string) bool {
	return strings.HasPrefix(path.Base(file), plugin.ScratchPrefix) && slices.Contains([]string{".sp", ".smx", DumpExtension}, path.Ext(file))
}
