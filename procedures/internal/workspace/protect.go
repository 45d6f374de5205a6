package workspace

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// isAliasOfPrivate compares files in place of names, which sees through hard
// links and file systems that ignore case.
func (v *view) isAliasOfPrivate(ctx context.Context, target string) bool {
	private := v.privateFiles(ctx)
	for at := target; len(private) > 0 && at != path.Dir(at); at = path.Dir(at) {
		if info, err := v.fsys.Stat(ctx, gamefs.At(at)); err == nil && private.has(info) {
			return true
		}
	}
	return false
}

type fileSet []fs.FileInfo

func (s fileSet) has(info fs.FileInfo) bool {
	return slices.ContainsFunc(s, func(member fs.FileInfo) bool { return os.SameFile(member, info) })
}

// privateFiles does not heed the end of ctx, which would make nothing look private.
func (v *view) privateFiles(ctx context.Context) (private fileSet) {
	for _, name := range v.private {
		if info, err := v.fsys.Stat(context.WithoutCancel(ctx), gamefs.At(name)); err == nil {
			private = append(private, info)
		}
	}
	return private
}

// checkWritable refuses a change to what may only be read.
func (p Path) checkWritable(ctx context.Context) error {
	switch {
	case p.folder.ReadOnly:
		return router.Errorf(router.Forbidden, "cannot change %s: the %s folder is read-only", p.Abs, p.Root)
	case p.ReadOnly():
		return router.Errorf(router.Forbidden, "cannot change %s: it is read-only", p.Abs)
	case p.asFolder:
		return router.Errorf(router.BadRequest, "%s/ names a folder: name a file, and the folders above it are made as needed", p.Abs)
	case p.IsProgram(ctx):
		return router.Errorf(router.Forbidden, "cannot change %s: it is a program that sourcemod-mcp runs", p.Abs)
	}
	return nil
}

// IsProgram reports whether starting one of our programs could run the file at
// p. Windows ignores case, and tries further extensions where a program is missing.
func (p Path) IsProgram(ctx context.Context) bool {
	programs := p.view.workspace.opts.Programs
	if programs == nil || !p.IsLocal() {
		return false
	}
	file := p.name.String()
	return slices.ContainsFunc(programs(), func(program string) bool {
		program = under(program)
		namesake := strings.HasPrefix(strings.ToLower(path.Base(file))+".", strings.ToLower(path.Base(program))+".")
		return p.view.sameFile(ctx, program, file) || namesake && p.view.sameFile(ctx, path.Dir(program), path.Dir(file))
	})
}

func (v *view) sameFile(ctx context.Context, a, b string) bool {
	first, err := v.fsys.Stat(ctx, gamefs.At(a))
	if err != nil {
		return false
	}
	second, err := v.fsys.Stat(ctx, gamefs.At(b))
	return err == nil && os.SameFile(first, second)
}
