package project

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

var onPluginStart = regexp.MustCompile(`(?m)^\s*public\s+(?:void\s+)?OnPluginStart\b`)

// A Survey finds how the sources of a whole root belong together. It reads each
// once. [MainFilesOf] is the quicker look, at the folders above one file.
type Survey struct {
	files *workspace.Workspace
	// sources are those of the roots that were walked, by their absolute paths with forward slashes.
	sources  map[string]workspace.Path
	order    []workspace.Path
	includes map[string][]string
}

// NewSurvey touches no file.
func NewSurvey(files *workspace.Workspace) *Survey {
	return &Survey{files: files, sources: map[string]workspace.Path{}, includes: map[string][]string{}}
}

// PluginsOf returns the main file of each plugin that file is a part of, which may be file itself.
// A file that is no source is a part of the plugins whose project installs it.
func (s *Survey) PluginsOf(ctx context.Context, file workspace.Path) ([]workspace.Path, error) {
	if code := codeOf(ctx, file); isPluginSource(file) && myinfo.MatchString(code) && onPluginStart.MatchString(code) {
		return []workspace.Path{file}, nil
	}
	if err := s.walk(ctx, file); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(s.mains(ctx), func(main workspace.Path) bool {
		return main.Abs != file.Abs && !s.reach(ctx, main)[keyOf(file)] && !installs(main, file)
	}), ctx.Err()
}

// TestsOf returns the test files of the plugins that file is a part of, and those that include file.
func (s *Survey) TestsOf(ctx context.Context, file workspace.Path) ([]workspace.Path, error) {
	if isTest(file) {
		return []workspace.Path{file}, nil
	}
	plugins, err := s.PluginsOf(ctx, file)
	if err == nil {
		err = s.walk(ctx, file)
	}
	if err != nil {
		return nil, err
	}
	mains := s.mains(ctx)
	return slices.DeleteFunc(slices.Clone(s.order), func(test workspace.Path) bool {
		return !isTest(test) || !s.reach(ctx, test)[keyOf(file)] &&
			!slices.ContainsFunc(plugins, func(main workspace.Path) bool { return s.isTestOf(ctx, test, main, mains) })
	}), ctx.Err()
}

// isTestOf goes by the test's name, by the files that it shares with the plugin, or by a project that has no other plugin.
func (s *Survey) isTestOf(ctx context.Context, test, main workspace.Path, mains []workspace.Path) bool {
	stem := strings.TrimSuffix(main.Base(), path.Ext(main.Base()))
	ofPlugin, ofTest := s.reach(ctx, main), s.reach(ctx, test)
	for key := range ofTest {
		if part := s.sources[key]; key == keyOf(main) || part.Base() == stem+".inc" || ofPlugin[key] && !isServersInclude(part) {
			return true
		}
	}
	if home := homeOf(main); home == homeOf(test) {
		alone := !slices.ContainsFunc(mains, func(other workspace.Path) bool { return other.Abs != main.Abs && homeOf(other) == home })
		return test.Base() == stem+testSuffix || alone && home != string(workspace.Scripting)
	}
	return test.Root == main.Root && test.Base() == stem+testSuffix
}

// walk finds the sources that can include file: those of its root, and for the server's own, those of the checkouts too.
func (s *Survey) walk(ctx context.Context, file workspace.Path) error {
	if len(s.order) > 0 {
		return nil
	}
	for _, folder := range s.files.Folders() {
		top, err := s.files.At(ctx, folder.Root, ".")
		if folder.Root != file.Root && (err != nil || !folder.Checkout || !isServersInclude(file) || !top.Exists(ctx)) {
			continue
		} else if err != nil {
			return err
		}
		for entry, err := range workspace.Files(ctx, top) {
			// A folder that cannot be read cannot be compiled from either.
			if err == nil && isSource(entry.Path) {
				s.sources[keyOf(entry.Path)], s.order = entry.Path, append(s.order, entry.Path)
			}
		}
	}
	return ctx.Err()
}

// mains returns the plugins' sources that no other one includes.
func (s *Survey) mains(ctx context.Context) []workspace.Path {
	sources := slices.DeleteFunc(slices.Clone(s.order), func(source workspace.Path) bool { return !isPluginSource(source) })
	included := map[string]bool{}
	for _, source := range sources {
		for key := range s.reach(ctx, source) {
			included[key] = included[key] || key != keyOf(source)
		}
	}
	return slices.DeleteFunc(sources, func(source workspace.Path) bool { return included[keyOf(source)] })
}

// reach returns all that main includes, by way of other files too.
func (s *Survey) reach(ctx context.Context, main workspace.Path) map[string]bool {
	dirs := s.searchPath(ctx, main)
	reached := map[string]bool{}
	var visit func(key string)
	visit = func(key string) {
		if _, read := s.includes[key]; !read {
			s.includes[key] = includedNames(codeOf(ctx, s.sources[key]))
		}
		for _, name := range s.includes[key] {
			if part, found := s.locate(name, append([]string{path.Dir(key)}, dirs...)); found && !reached[part] {
				reached[part] = true
				visit(part)
			}
		}
	}
	visit(keyOf(main))
	return reached
}

// searchPath has the folders in which a compile of main looks, nearest first.
func (s *Survey) searchPath(ctx context.Context, main workspace.Path) []string {
	dirs := []string{path.Dir(keyOf(main))}
	for _, dir := range IncludeDirs(ctx, main) {
		dirs = append(dirs, keyOf(dir))
	}
	if scripting, err := s.files.At(ctx, workspace.Scripting, "."); err == nil {
		dirs = append(dirs, keyOf(scripting)+"/include", keyOf(scripting))
	}
	return dirs
}

func (s *Survey) locate(name string, dirs []string) (key string, found bool) {
	for _, dir := range dirs {
		for _, extension := range []string{"", ".inc", ".p", ".pawn"} {
			key := path.Join(dir, name+extension)
			if _, found := s.sources[key]; found {
				return key, true
			}
		}
	}
	return "", false
}

func keyOf(file workspace.Path) string { return path.Clean(strings.ReplaceAll(file.Abs, `\`, "/")) }

func isSource(file workspace.Path) bool {
	return slices.Contains([]string{".sp", ".inc", ".p", ".pawn", ".h", ".inl"}, strings.ToLower(path.Ext(file.Base())))
}

func isPluginSource(file workspace.Path) bool {
	return strings.EqualFold(path.Ext(file.Base()), ".sp") && !isTest(file)
}

func isServersInclude(file workspace.Path) bool {
	return file.Root == workspace.Scripting && strings.HasPrefix(file.Rel(), "include/")
}

// homeOf names a source's project: its checkout, or its folder directly in scripting.
func homeOf(source workspace.Path) string {
	if folder, _, nested := strings.Cut(source.Rel(), "/"); nested && !source.InCheckout() {
		return string(source.Root) + "/" + folder
	}
	return string(source.Root)
}

// installs reports whether applying main copies file to the server.
func installs(main, file workspace.Path) bool {
	return main.Root == file.Root && slices.ContainsFunc(parts, func(part part) bool {
		dir, inProject := folderOf(main, part.root)
		return inProject && strings.HasPrefix(file.Rel(), dir+"/")
	})
}
