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
		follow(ctx, source, source, reached)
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

// sourcesAround leaves out tests, which may include a whole plugin.
func sourcesAround(ctx context.Context, file workspace.Path) (sources []workspace.Path) {
	for folder := file; folder.Rel() != "."; {
		var err error
		if folder, err = folder.Join(ctx, ".."); err != nil {
			break
		}
		listing, _ := folder.List(ctx) // a source that cannot be read cannot be compiled either
		for _, entry := range listing.Entries {
			if strings.EqualFold(path.Ext(entry.Name), ".sp") && !strings.HasSuffix(entry.Name, "_test.sp") {
				sources = append(sources, entry.Path)
			}
		}
	}
	return sources
}

// follow marks the .sp files that file includes, and theirs. Like spcomp, it
// looks beside the main file and beside the including one.
func follow(ctx context.Context, main, file workspace.Path, reached map[string]bool) {
	for _, match := range include.FindAllStringSubmatch(codeOf(ctx, file), -1) {
		name := strings.ReplaceAll(strings.TrimSpace(match[1]), `\`, "/")
		if !strings.EqualFold(path.Ext(name), ".sp") {
			continue
		}
		for _, beside := range []workspace.Path{main, file} {
			if part, err := beside.Join(ctx, "../"+name); err == nil && !reached[part.Abs] && part.Exists(ctx) {
				reached[part.Abs] = true
				follow(ctx, main, part, reached)
			}
		}
	}
}

func codeOf(ctx context.Context, file workspace.Path) string {
	text, _ := file.ReadAtMost(ctx, maxSourceBytes) // the compiler reports a file that cannot be read
	return comment.ReplaceAllString(string(text), "")
}
