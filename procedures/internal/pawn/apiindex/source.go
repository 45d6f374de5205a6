package apiindex

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// maxFileBytes is many times the largest known include. A larger file is not indexed.
const maxFileBytes = 8 << 20

// A source is a file that may be indexed.
type source struct {
	include string // the name that #include takes; empty for a plugin's own file
	path    string
	info    fs.FileInfo
	read    func() ([]byte, error)
}

// A Folder holds includes.
type Folder struct {
	FS  gamefs.FS
	Dir string
}

// includesIn passes over what cannot be read, and over links that leave their
// folder. Of two includes with one name it returns the first, as spcomp takes it.
func includesIn(ctx context.Context, folders []Folder) (sources []source) {
	seen, ctx := map[string]bool{}, gamefs.Remembering(ctx)
	for _, folder := range slices.Compact(folders) {
		if !gamefs.Exists(ctx, folder.FS, gamefs.At(filepath.ToSlash(folder.Dir))) { // the call then knows if its host is down
			continue
		}
		folder.walk(ctx, gamefs.At(filepath.ToSlash(folder.Dir)), func(s source) {
			if !seen[s.include] {
				seen[s.include], sources = true, append(sources, s)
			}
		})
	}
	return sources
}

func (f Folder) walk(ctx context.Context, dir gamefs.Name, visit func(source)) {
	infos, _ := f.FS.List(ctx, dir)
	for _, info := range infos {
		name := dir.Child(info.Name())
		include, isInclude := strings.CutSuffix(name.Rel, ".inc")
		if info.IsDir() {
			f.walk(ctx, name, visit)
			continue
		}
		if isInclude && info.Mode()&fs.ModeSymlink != 0 {
			info, _ = f.FS.Stat(ctx, name)
		}
		if isInclude && info != nil && info.Mode().IsRegular() {
			visit(source{include, filepath.FromSlash(name.String()), info, func() ([]byte, error) { return gamefs.ReadFile(ctx, f.FS, name, maxFileBytes) }})
		}
	}
}

// sourcesIn returns the SourcePawn files under the roots, but for the server's own includes.
func sourcesIn(ctx context.Context, files *workspace.Workspace, roots ...workspace.Root) (sources []source) {
	ctx = gamefs.Remembering(ctx)
	var tops []workspace.Path
	for _, root := range roots {
		if top, err := files.At(ctx, root, "."); err == nil {
			tops = append(tops, top)
		}
	}
	for file, err := range workspace.Files(ctx, tops...) {
		rel, extension := file.Path.Rel(), path.Ext(file.Name)
		isServers := file.Path.Root == workspace.Scripting && strings.HasPrefix(rel, "include/")
		if err == nil && !isServers && (extension == ".sp" || extension == ".inc") {
			sources = append(sources, source{includeName(rel), file.Path.Abs, file.Info, func() ([]byte, error) { return file.Path.ReadAtMost(ctx, maxFileBytes) }})
		}
	}
	return sources
}

// includeName is the name by which a project includes its file at rel, or "" if that is in no include folder.
func includeName(rel string) string {
	_, name, inFolder := strings.Cut("/"+rel, "/include/")
	if name, isInclude := strings.CutSuffix(name, ".inc"); inFolder && isInclude {
		return name
	}
	return ""
}
