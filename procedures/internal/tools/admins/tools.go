// Package admins has the tools that show and change SourceMod's own admins,
// who are players with rights in the game, and not accounts of this program.
package admins

import (
	"context"
	"errors"
	"io/fs"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/adminfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/turns"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// maxFileBytes holds tens of thousands of admins.
const maxFileBytes = 8 << 20

// Tools are the handlers, with the parts of one game server that they use.
type Tools struct {
	link  *plugin.Link
	files *workspace.Workspace
	// busy lets one call at a time run, since all share the one file to which SourceMod dumps its admins.
	busy *turns.By[struct{}]
}

// New returns the tools of one server.
func New(s *game.Server) Tools {
	return Tools{link: s.Link, files: s.Files, busy: &turns.By[struct{}]{}}
}

// stored is the admin files as one call found them.
type stored struct {
	*adminfile.Roster
	paths map[string]workspace.Path
	texts adminfile.Files
}

// open reads the files, and holds off other calls until release.
func (t Tools) open(ctx context.Context) (s stored, release func(), err error) {
	if release, err = t.busy.Take(ctx, struct{}{}); err != nil {
		return s, nil, err
	}
	if s, err = t.read(gamefs.Afresh(ctx)); err != nil {
		release()
	}
	return s, release, err
}

func (t Tools) read(ctx context.Context) (s stored, err error) {
	folder, err := t.files.At(ctx, workspace.Configs, ".")
	if err != nil {
		return s, err
	}
	if _, err = folder.Stat(ctx); errors.Is(err, fs.ErrNotExist) {
		return s, router.Errorf(router.PreconditionFailed, "SourceMod's folder %s does not exist: check paths in the config", folder.Abs)
	}
	s.paths, s.texts = map[string]workspace.Path{}, adminfile.Files{}
	for _, name := range adminfile.Names {
		if s.paths[name], err = folder.Join(ctx, name); err != nil {
			return s, err
		}
		data, err := s.paths[name].ReadAtMost(ctx, maxFileBytes)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return s, err
		}
		s.texts[name] = string(data)
	}
	s.Roster = adminfile.Parse(s.texts)
	return s, nil
}

// write makes one change of all the texts, unless a file is no longer as it was read.
func (t Tools) write(ctx context.Context, s stored, texts adminfile.Files) (id int64, err error) {
	var edits []workspace.Edit
	for _, name := range adminfile.Names {
		if text, changes := texts[name]; changes {
			edits = append(edits, workspace.Edit{Path: s.paths[name], Make: func(old *workspace.Content) (*workspace.Content, error) {
				if string(old.Bytes()) != s.texts[name] {
					return nil, router.Errorf(router.Conflict, "%s changed during this call, so nothing was written: try again", s.paths[name].Abs)
				}
				return &workspace.Content{Data: []byte(text)}, nil
			}})
		}
	}
	if edits == nil {
		return 0, nil
	}
	return t.files.Change(ctx, edits...)
}
