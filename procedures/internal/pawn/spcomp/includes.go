package spcomp

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// sourceExtensions keeps out files such as server.cfg, which lie under the roots and hold passwords.
var sourceExtensions = []string{".sp", ".inc", ".p", ".pawn", ".h", ".inl"}

var includeDirective = regexp.MustCompile(`#(?:try)?include[ \t\v\f]*`)

// search is where one compile finds its includes, and where it may.
type search struct {
	workingDir string
	prelude    string // need not exist
	dirs       []string
	trusted    []string // folders, with symlinks resolved
	readable   func(path string) bool
	realDirs   map[string]string
	followed   map[string]string // the text of each file, by its path with symlinks resolved
}

func (c *Compiler) searchFor(ctx context.Context, job Job, work string) search {
	own := c.IncludeDirs()
	s := search{
		workingDir: filepath.Dir(job.Source), prelude: filepath.Join(work, preludeFile),
		dirs: slices.Concat(job.IncludeDirs, own), realDirs: map[string]string{}, followed: map[string]string{},
	}
	if c.Readable != nil {
		s.readable = func(path string) bool { return c.Readable(ctx, path) }
	}
	if c.ScriptingDir != "" {
		s.dirs = append(s.dirs, c.local(c.ScriptingDir))
	}
	if job.Prelude != "" {
		// Last, because each folder that is searched in vain costs half a compile.
		s.dirs = append(s.dirs, work)
	}
	if c.Mirror != nil {
		own = append(own, c.Mirror.Dir()) // it holds only what may be read
	}
	for _, dir := range append(own, work) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			s.trusted = append(s.trusted, resolved+string(filepath.Separator))
		}
	}
	return s
}

// foreignFile reports whether the compile read a file that callers may not see.
// Its words can surface in a diagnostic of any other file, and in the plugin, so
// all of the build must then be withheld.
//
// After a success spcomp lists what it read. After a failure it does not, and
// the directives are followed here instead.
func (s search) foreignFile(source string, r report, succeeded bool) (Diagnostic, bool) {
	listed := slices.ContainsFunc(r.included, s.isForeign) ||
		slices.ContainsFunc(r.diagnostics, func(d Diagnostic) bool { return s.isForeign(d.File) })
	if succeeded && !listed {
		return Diagnostic{}, false
	}
	for _, file := range []string{source, s.prelude} {
		if d, found := s.follow(file); found {
			return d, true
		}
	}
	return Diagnostic{File: source, Message: foreignMessage("an included file")}, listed
}

// follow walks every directive in file, also those in comments and skipped
// sections: to miss one that spcomp obeys would be the worse mistake.
func (s search) follow(file string) (Diagnostic, bool) {
	resolved, _ := filepath.EvalSymlinks(file)
	if _, seen := s.followed[resolved]; seen {
		return Diagnostic{}, false
	}
	content, _ := os.ReadFile(file) // spcomp reports a file that cannot be read
	text := string(content)
	s.followed[resolved] = text

	for _, at := range includeDirective.FindAllStringIndex(text, -1) {
		name, nearby := includeName(text[at[1]:])
		target, found := s.locate(name, file, nearby)
		if !found {
			continue
		}
		if s.isForeign(target) {
			line := 1 + strings.Count(text[:at[0]], "\n")
			return Diagnostic{File: filepath.Clean(file), Line: line, Message: foreignMessage(fmt.Sprintf("%q", name))}, true
		}
		if d, found := s.follow(target); found {
			return d, true
		}
	}
	return Diagnostic{}, false
}

// ownSource joins the files that were followed, but for the server's includes.
func (s search) ownSource() string {
	var own strings.Builder
	for _, file := range slices.Sorted(maps.Keys(s.followed)) {
		if filepath.Ext(file) != ".inc" || !s.isTrusted(file) {
			own.WriteString(s.followed[file] + "\n")
		}
	}
	return own.String()
}

// includeName reads the operand of a directive. nearby says that it is looked
// for beside the source before the include folders.
func includeName(rest string) (name string, nearby bool) {
	closing := "\r\n\x00"
	nearby = !strings.HasPrefix(rest, "<")
	switch {
	case !nearby:
		rest, closing = rest[1:], closing+">"
	case strings.HasPrefix(rest, `"`):
		rest, closing = rest[1:], closing+`"`
	}
	if end := strings.IndexAny(rest, closing); end >= 0 {
		rest = rest[:end]
	}
	return strings.TrimRight(strings.TrimLeft(rest, " \t\v\f"), " "), nearby
}

func (s search) locate(name, includer string, nearby bool) (string, bool) {
	paths := s.candidates(name, includer, nearby)
	if i := slices.IndexFunc(paths, isUsable); i >= 0 {
		return paths[i], true
	}
	return "", false
}

func isUsable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && info.Size() > 0
}

// candidates are the paths that spcomp tries, in its order.
func (s search) candidates(name, includer string, nearby bool) (paths []string) {
	dirs := s.dirs
	if nearby {
		beside, _ := filepath.Split(includer)
		dirs = append([]string{s.workingDir, beside}, dirs...)
	}
	for _, dir := range dirs {
		for _, extension := range []string{"", ".inc", ".p", ".pawn"} {
			paths = append(paths, from(dir, name+extension))
		}
	}
	return paths
}

func (s search) isForeign(path string) bool {
	if path == "" {
		return false
	}
	resolved, err := s.resolve(path)
	if err != nil {
		return false // such as "<built-in>"
	}
	return !isSourceName(resolved) || s.readable != nil && !s.isTrusted(resolved) && !s.readable(resolved)
}

func (s search) isTrusted(resolved string) bool {
	return slices.ContainsFunc(s.trusted, func(dir string) bool { return strings.HasPrefix(resolved, dir) })
}

// resolve is [filepath.EvalSymlinks] for dozens of files in a few folders.
func (s search) resolve(path string) (string, error) {
	dir, name := filepath.Split(path)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return filepath.EvalSymlinks(path)
	}
	if s.realDirs[dir] == "" {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return "", err
		}
		s.realDirs[dir] = resolved
	}
	return filepath.Join(s.realDirs[dir], name), nil
}

func isSourceName(path string) bool {
	return slices.Contains(sourceExtensions, strings.ToLower(filepath.Ext(path)))
}

func foreignMessage(what string) string {
	return fmt.Sprintf("%s is hidden, or is not a SourcePawn file (%s) under the allowed folders, so the compiler's output is withheld; remove the #include, or add its folder to workspaces in the config",
		what, strings.Join(sourceExtensions, ", "))
}
