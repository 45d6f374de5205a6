// Package project knows how the files of a plugin's source belong together.
package project

import (
	"context"
	"path"
	"regexp"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// maxSourceBytes is many times the largest known source.
const maxSourceBytes = 8 << 20

var (
	comment = regexp.MustCompile(`(?s)/\*.*?\*/`)
	// myinfo is how the main file of a plugin describes it.
	myinfo  = regexp.MustCompile(`(?m)^\s*public\s+Plugin[\s:]+myinfo\b`)
	include = regexp.MustCompile(`(?m)^\x{FEFF}?[ \t]*#(?:try)?include[ \t]*["<]?([^">\s][^">\r\n]*)`)
)

// MainFilesOf returns the sources that include a file, if that file is only a
// part of their plugins. It looks in the file's folder and in those above it.
func MainFilesOf(ctx context.Context, file workspace.Path) (mains []workspace.Path) {
	if myinfo.MatchString(codeOf(ctx, file)) {
		return nil
	}
	included := map[string]bool{}
	var includers []workspace.Path
	for _, source := range sourcesAround(ctx, file) {
		reached := map[string]bool{}
		follow(ctx, source, source, IncludeDirs(ctx, source), reached)
		for abs := range reached {
			included[abs] = true
		}
		if reached[file.Abs] && source.Abs != file.Abs {
			includers = append(includers, source)
		}
	}
	for _, source := range includers {
		if !included[source.Abs] {
			mains = append(mains, source)
		}
	}
	return mains
}

// IsInclude reports whether a file is an include that does not describe a plugin.
// It compiles alone, to an empty plugin with the name of the real one.
func IsInclude(ctx context.Context, file workspace.Path) bool {
	return strings.EqualFold(path.Ext(file.Base()), ".inc") && file.Exists(ctx) && !myinfo.MatchString(codeOf(ctx, file))
}

// sourcesAround leaves out tests, which may include a whole plugin.
func sourcesAround(ctx context.Context, file workspace.Path) (sources []workspace.Path) {
	for folder := file; folder.Rel() != "."; {
		var err error
		if folder, err = folder.Join(ctx, ".."); err != nil {
			break
		}
		listing, _ := folder.List(ctx) // a source that cannot be read cannot be compiled either
		for _, entry := range listing.Entries {
			if strings.EqualFold(path.Ext(entry.Name), ".sp") && !strings.HasSuffix(entry.Name, testSuffix) {
				sources = append(sources, entry.Path)
			}
		}
	}
	return sources
}

// follow marks the project's files that file includes, and theirs. Like spcomp, it
// looks beside the main file, beside the including one, and in the include folders.
func follow(ctx context.Context, main, file workspace.Path, includeDirs []workspace.Path, reached map[string]bool) {
	visit := func(from workspace.Path, rel string) {
		if part, err := from.Join(ctx, rel); err == nil && !reached[part.Abs] && part.Exists(ctx) {
			reached[part.Abs] = true
			follow(ctx, main, part, includeDirs, reached)
		}
	}
	for _, name := range includedNames(codeOf(ctx, file)) {
		if path.Ext(name) == "" { // nearly all are the server's, and not worth a look beside each source
			name += ".inc"
		} else {
			visit(main, "../"+name)
			visit(file, "../"+name)
		}
		for _, dir := range includeDirs {
			visit(dir, name)
		}
	}
}

func includedNames(code string) (names []string) {
	for _, match := range include.FindAllStringSubmatch(code, -1) {
		names = append(names, strings.ReplaceAll(strings.TrimSpace(match[1]), `\`, "/"))
	}
	return names
}

const testSuffix = "_test.sp"

func isTest(file workspace.Path) bool { return strings.HasSuffix(file.Base(), testSuffix) }

func codeOf(ctx context.Context, file workspace.Path) string {
	text, _ := file.ReadAtMost(ctx, maxSourceBytes) // the compiler reports a file that cannot be read
	return comment.ReplaceAllString(string(text), "")
}
