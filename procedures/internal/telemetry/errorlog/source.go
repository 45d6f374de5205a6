package errorlog

import (
	"context"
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
// the roots, and reads a file, at most once, so make one for each call.
type Sources struct {
	files *workspace.Workspace
	all   func() []string
	known map[string]*sourceFile // by the name that was tried; nil if there is none
}

// NewSources returns a finder that reads only what files lets it.
func NewSources(ctx context.Context, files *workspace.Workspace) *Sources {
	return &Sources{files: files, known: map[string]*sourceFile{}, all: sync.OnceValue(func() []string { return listSources(ctx, files) })}
}

// Around returns the lines around the failing one, or nil if its file is not under the roots.
func (s *Sources) Around(ctx context.Context, e Entry) *Source {
	if e.File == "" {
		return nil
	}
	failing, outer := e.frames()
	file := s.find(ctx, failing, outer)
	if file == nil {
		return nil
	}
	source := &Source{Path: file.path.Abs}
	for n := max(1, e.Line-contextLines); n <= min(len(file.lines), e.Line+contextLines); n++ {
		line := textfile.Cut(strings.TrimRight(file.lines[n-1], "\r\n"), maxSourceLine, cutMark)
		source.Lines = append(source.Lines, SourceLine{Line: n, Text: line, Failing: n == e.Line})
	}
	if info, err := file.path.Stat(ctx); err == nil {
		source.Changed = info.ModTime().Truncate(time.Second).After(e.At)
	}
	return source
}

// Declaring returns the path of the file that has a plugin's function, or "" if
// it is not under the roots. file and line are as the plugin's build gives them.
func (s *Sources) Declaring(ctx context.Context, plugin, file string, line int, function string) string {
	at, outer := Entry{Plugin: plugin, File: file, Line: line}.frames()
	at.function = function
	if found := s.find(ctx, at, outer); found != nil {
		return found.path.Abs
	}
	return ""
}

type sourceFile struct {
	path  workspace.Path
	text  string
	lines []string
}

// read returns the SourcePawn file at a path that is absolute or starts at the scripting folder, or nil.
func (s *Sources) read(ctx context.Context, name string) *sourceFile {
	file, tried := s.known[name]
	if ext := strings.ToLower(path.Ext(name)); tried || ext != ".sp" && ext != ".inc" {
		return file
	}
	if at, err := s.files.At(ctx, workspace.Scripting, name); err == nil {
		if content, err := at.ReadAtMost(ctx, maxSourceBytes); err == nil {
			text := strings.TrimPrefix(string(content), textfile.BOM)
			file = &sourceFile{path: at, text: text, lines: slices.Collect(strings.Lines(text))}
		}
	}
	s.known[name] = file
	return file
}

// fits reports false for a file that lacks the frame's line or function, and so is another of the same name.
func (file *sourceFile) fits(f frame) bool {
	return file != nil && f.line >= 1 && f.line <= len(file.lines) && strings.Contains(file.text, f.function)
}
