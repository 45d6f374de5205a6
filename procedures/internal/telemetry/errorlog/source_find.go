package errorlog

import (
	"context"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// maxNamesakes is how many files of one name are read to tell which a frame means.
const maxNamesakes = 8

// find returns the file of the frame that failed, or nil. The compiler looks
// for an included file beside the one that includes it, so we do too.
func (s *Sources) find(ctx context.Context, failing frame, outer []frame) *sourceFile {
	if gamefs.IsAbs(failing.file) {
		if file := s.read(ctx, failing.file); file.fits(failing) {
			return file
		}
	}
	var folders []string
	for _, f := range outer {
		if f.file == failing.file {
			continue
		}
		if file := s.findUnder(ctx, f, nil); file != nil {
			folders = append(folders, path.Dir(slashed(file.path.Abs))+"/")
		}
	}
	return s.findUnder(ctx, failing, folders)
}

// findUnder looks in the given folders, then in the scripting folder, and then everywhere.
func (s *Sources) findUnder(ctx context.Context, f frame, folders []string) *sourceFile {
	for end := range ends(f.file) {
		for _, folder := range append(folders, "") {
			if file := s.read(ctx, folder+end); file.fits(f) {
				return file
			}
		}
	}
	for end := range ends(f.file) {
		namesakes := slices.DeleteFunc(slices.Clone(s.all()), func(abs string) bool {
			return !strings.HasSuffix(strings.ToLower(abs), "/"+strings.ToLower(end))
		})
		if len(namesakes) > maxNamesakes {
			return nil
		}
		if namesakes = slices.DeleteFunc(namesakes, func(abs string) bool { return !s.read(ctx, abs).fits(f) }); len(namesakes) == 1 {
			return s.read(ctx, namesakes[0])
		}
	}
	return nil
}

// ends yields a path ever shorter. A log holds the one that spcomp was given, often on a stranger's machine.
func ends(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest, more := file, true; more && yield(rest); {
			_, rest, more = strings.Cut(rest, "/")
		}
	}
}

// listSources returns the absolute path of each file in the roots that hold sources.
func listSources(ctx context.Context, files *workspace.Workspace) (all []string) {
	var roots []workspace.Path
	for _, folder := range files.Folders() {
		if folder.Checkout || folder.Root == workspace.Scripting || folder.Root == workspace.Scratch {
			if top, err := files.At(ctx, folder.Root, "."); err == nil {
				roots = append(roots, top)
			}
		}
	}
	for file, err := range workspace.Files(ctx, roots...) {
		if err == nil {
			all = append(all, slashed(file.Path.Abs))
		}
	}
	return all
}
