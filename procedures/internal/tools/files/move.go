package files

import (
	"context"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/cfgtree"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const MoveDoc = "Move, rename or copy one file, text or binary. Never replaces a file. history_undo reverts it. A running plugin stays loaded."

type moveFileInput struct {
	game.Target
	From string `json:"from" validate:"required,max=4096" jsonschema_description:"As path in read_file."`
	To   string `json:"to" validate:"required,max=4096" jsonschema_description:"The new path, or a folder."`
	Copy bool   `json:"copy,omitempty"`
}

type MovedFile struct {
	OK   bool           `json:"ok"`
	From string         `json:"from"`
	Path string         `json:"path" jsonschema_description:"Where the file or its copy now is."`
	Root workspace.Root `json:"root"`
	caveats
}

func (t Tools) Move(ctx context.Context, in moveFileInput) (MovedFile, error) {
	from, to, err := in.resolve(ctx, t.files)
	if err != nil {
		return MovedFile{}, err
	}
	out := MovedFile{OK: true, From: from.Abs, Path: to.Abs, Root: to.Root}
	// A diff would say nothing new, and would show the passwords of server.cfg under a name such as server.bak.
	to = to.WithoutDiff()
	edits := workspace.Move(ctx, from.WithoutDiff(), to)
	if in.Copy {
		edits = []workspace.Edit{workspace.Copy(ctx, from, to)}
	}
	arrival := &edits[len(edits)-1]
	arrive := arrival.Make
	arrival.Make = func(old *workspace.Content) (*workspace.Content, error) {
		content, err := arrive(old)
		switch {
		case err != nil:
			return nil, err
		case old != nil:
			return nil, router.Errorf(router.Conflict, "%s already exists: to replace it, call delete_file first", to.Abs)
		}
		out.warnOfSyntax(to, content.Data)
		return content, refuseFile("create", to, out.checkNewPlace(ctx, in.To, to))
	}
	if _, err = t.files.Change(ctx, edits...); err == nil {
		out.warnOfShadow(ctx, cfgtree.New(t.files), to)
	}
	return out, err
}

func (in moveFileInput) resolve(ctx context.Context, files *workspace.Workspace) (from, to workspace.Path, err error) {
	if from, err = files.Resolve(ctx, workspace.Scripting, in.From); err != nil {
		return from, to, err
	}
	if to, err = files.Resolve(ctx, workspace.Scripting, in.To); err != nil {
		return from, to, err
	}
	info, statErr := to.Stat(ctx)
	switch {
	case statErr == nil && info.IsDir(), strings.TrimRight(in.To, `/\`) != in.To:
		to, err = to.Join(ctx, from.Base())
	case to.Root == workspace.Scripting && isPlain(in.To, to) && (from.Root != to.Root || to.Rel() == to.Base() && from.Rel() != from.Base()):
		err = router.Errorf(router.BadRequest, "to: %s could mean %s or a place beside %s: give the whole path of the one that you mean", in.To, to.Abs, from.Abs)
	}
	if err == nil && from.Abs == to.Abs {
		err = router.Errorf(router.BadRequest, "to: the file is already at %s", to.Abs)
	}
	return from, to, err
}

const DeleteDoc = "Delete one file, text or binary; never a folder. Outside the scratch folder, history_undo restores it. " +
	"Deleting a plugin's .smx does not unload it until the next map: use unload_plugin."

type DeletedFile struct {
	OK   bool           `json:"ok"`
	Path string         `json:"path"`
	Root workspace.Root `json:"root"`
}

func (t Tools) Delete(ctx context.Context, in filePath) (DeletedFile, error) {
	p, err := in.resolve(ctx, t)
	if err != nil {
		return DeletedFile{}, err
	}
	return DeletedFile{true, p.Abs, p.Root}, p.Remove(ctx)
}
