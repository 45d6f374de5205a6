package errorlog

import (
	"context"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const (
	contextLines   = 3
	maxSourceLine  = 200
	maxSourceBytes = 4 << 20
)

// Source is the code around an error.
type Source struct {
	Path    string       `json:"path"`
	Lines   []SourceLine `json:"lines"`
	Changed bool         `json:"changed,omitempty" jsonschema_description:"The file was saved after the error, so its lines may have moved."`
}

// SourceLine is one line of a Source.
type SourceLine struct {
	Line    int    `json:"line"`
	Text    string `json:"text"`
	Failing bool   `json:"failing,omitempty"`
}

// Sources finds the files that errors name, under one server's roots. It lists
// the roots at most once, so make one for each call.
type Sources struct {
	files *workspace.Workspace
	all   func() []workspace.Path
}

// NewSources returns a finder that reads only what files lets it.
func NewSources(ctx context.Context, files *workspace.Workspace) Sources {
	return Sources{files: files, all: sync.OnceValue(func() (all []workspace.Path) {
		var roots []workspace.Path
		for _, folder := range files.Folders() {
			hasSources := folder.Checkout || folder.Root == workspace.Scripting || folder.Root == workspace.Scratch
			if top, err := files.At(ctx, folder.Root, "."); hasSources && err == nil {
				roots = append(roots, top)
			}
		}
		for file, err := range workspace.Files(ctx, roots...) {
			if err == nil {
				all = append(all, file.Path)
			}
		}
		return all
	})}
}

// Around returns the lines around the failing one, or nil if its file is not under the roots.
func (s Sources) Around(ctx context.Context, e Entry) *Source {
	name := slashed(e.File)
	if ext := strings.ToLower(path.Ext(name)); e.Line < 1 || ext != ".sp" && ext != ".inc" {
		return nil
	}
	for file := range s.candidates(ctx, name) {
		if source := excerpt(ctx, file, e); source != nil {
			return source
		}
	}
	return nil
}

// candidates yields the likeliest file first. A log holds the path that spcomp
// was given, often on a stranger's machine, so it is tried ever shorter.
func (s Sources) candidates(ctx context.Context, name string) iter.Seq[workspace.Path] {
	return func(yield func(workspace.Path) bool) {
		for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
			if file, err := s.files.At(ctx, workspace.Scripting, rest); err == nil && !yield(file) {
				return
			}
		}
		namesakes := slices.DeleteFunc(slices.Clone(s.all()), func(file workspace.Path) bool {
			return !strings.EqualFold(path.Base(file.Rel()), path.Base(name))
		})
		if len(namesakes) == 1 {
			yield(namesakes[0])
		}
	}
}

// excerpt returns nil if the file lacks the failing line or function, and so is another of the same name.
func excerpt(ctx context.Context, file workspace.Path, e Entry) *Source {
	content, err := file.ReadAtMost(ctx, maxSourceBytes)
	if err != nil {
		return nil
	}
	text := strings.TrimPrefix(string(content), "\uFEFF")
	lines := slices.Collect(strings.Lines(text))
	if e.Line > len(lines) || !strings.Contains(text, e.function()) {
		return nil
	}
	source := &Source{Path: file.Abs}
	for n := max(1, e.Line-contextLines); n <= min(len(lines), e.Line+contextLines); n++ {
		line := textfile.Cut(strings.TrimRight(lines[n-1], "\r\n"), maxSourceLine, cutMark)
		source.Lines = append(source.Lines, SourceLine{Line: n, Text: line, Failing: n == e.Line})
	}
	if info, err := file.Stat(ctx); err == nil {
		source.Changed = info.ModTime().Truncate(time.Second).After(e.At)
	}
	return source
}

// function returns the failing function's name without its methodmap, if the stack tells it.
func (e Entry) function() string {
	for _, frame := range e.Stack {
		if _, name, ok := strings.Cut(frame, e.File+"::"); ok {
			name, _, _ = strings.Cut(name, "<") // <unknown function>
			return name[strings.LastIndexByte(name, '.')+1:]
		}
	}
	return ""
}
