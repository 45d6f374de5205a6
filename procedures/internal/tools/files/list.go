package files

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// listPage is embedded in the input of a procedure that lists a folder.
type listPage struct {
	Limit  int `json:"limit,omitempty" default:"500" validate:"min=1,max=5000"`
	Offset int `json:"offset,omitempty" validate:"min=0" jsonschema_description:"Entries to skip, when more was true."`
}

func (l listPage) cut(entries []workspace.Entry) (page []workspace.Entry, more bool) {
	entries = entries[min(l.Offset, len(entries)):]
	size := min(l.Limit, len(entries))
	return entries[:size], size < len(entries)
}

const ListDirDoc = "List a folder by name, with the type and size of each entry. With no path, lists the scripting folder, " +
	"and roots gives the absolute path of every folder that the file tools can reach." + brief.Advice

type listDirInput struct {
	game.Target
	Path string `json:"path,omitempty" validate:"max=4096" jsonschema_description:"As in read_file."`
	listPage
	brief.Option
}

type DirListing struct {
	Path    string         `json:"path"`
	Root    workspace.Root `json:"root"`
	Entries []DirEntry     `json:"entries"`
	Total   int            `json:"total"`
	More    bool           `json:"more"`
	Skipped []string       `json:"skipped,omitempty" jsonschema_description:"What is left out, and why."`
	Roots   []RootFolder   `json:"roots,omitempty"`
	brief.Result
}

type DirEntry struct {
	Name       string    `json:"name"`
	Type       string    `json:"type" jsonschema_description:"file or dir."`
	Size       int64     `json:"size"`
	ModifiedAt time.Time `json:"modifiedAt"`
}

func (t Tools) ListDir(ctx context.Context, in listDirInput) (DirListing, error) {
	p, err := t.files.Resolve(ctx, workspace.Scripting, in.Path)
	if err != nil {
		return DirListing{}, err
	}
	listing, err := p.List(ctx)
	out := DirListing{Path: p.Abs, Root: p.Root, Total: len(listing.Entries), Skipped: listing.Gaps()}
	var entries []workspace.Entry
	entries, out.More = in.cut(listing.Entries)
	for _, entry := range entries {
		listed := DirEntry{entry.Name, "file", entry.Info.Size(), entry.Info.ModTime().UTC().Truncate(time.Second)}
		if entry.Info.IsDir() {
			listed.Type, listed.Size = "dir", 0
		}
		out.Entries = append(out.Entries, listed)
	}
	if in.Path == "" {
		out.Roots = rootFolders(ctx, t.files)
	}
	return out, err
}

type RootList struct {
	Roots []RootFolder `json:"roots"`
}

type RootFolder struct {
	Name      workspace.Root `json:"name"`
	Path      string         `json:"path"`
	ReadOnly  bool           `json:"readOnly"`
	Exists    bool           `json:"exists"`
	Workspace bool           `json:"workspace,omitempty"`
}

func (t Tools) ListRoots(ctx context.Context, _ game.Target) (RootList, error) {
	return RootList{rootFolders(ctx, t.files)}, nil
}

func rootFolders(ctx context.Context, files *workspace.Workspace) (folders []RootFolder) {
	ctx = gamefs.Remembering(ctx)
	for _, folder := range files.Folders() {
		p, err := files.At(ctx, folder.Root, ".")
		folders = append(folders, RootFolder{folder.Root, files.Dir(folder.Root), folder.ReadOnly, err == nil && p.Exists(ctx), folder.Checkout})
	}
	return folders
}
