package spcomp

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

const (
	maxDiagnostics = 50 // of each severity
	maxRawBytes    = 16 << 10
)

// Failed is the verdict of a result whose compile field has the errors.
const Failed = "the compile failed; see compile.errors"

// Build is the outcome of a compile.
type Build struct {
	OK        bool         `json:"ok"`
	SMXPath   string       `json:"smxPath,omitempty" jsonschema_description:"The compiled plugin. Absent when the compile failed or the plugin is not kept."`
	Errors    []Diagnostic `json:"errors"`
	Warnings  []Diagnostic `json:"warnings"`
	Raw       string       `json:"raw" brief:"repeat" jsonschema_description:"What the compiler printed."`
	Truncated bool         `json:"truncated,omitempty" jsonschema_description:"The compiler said more than is shown."`

	// Binary is the compiled plugin.
	Binary []byte `json:"-"`
}

// Diagnostic is one error or warning. Some have no file or line.
type Diagnostic struct {
	Severity    string   `json:"severity" jsonschema_description:"error or warning."`
	File        string   `json:"file"`
	Line        int      `json:"line" jsonschema_description:"0 when the compiler names no line."`
	Code        string   `json:"code"`
	Message     string   `json:"message"`
	Suggestions []string `json:"suggestions,omitempty" jsonschema_description:"For an undefined symbol: the nearest known names, with any include that they need."`
}

// UndefinedSymbol returns the name that d says is undefined, or "".
func (d Diagnostic) UndefinedSymbol() string {
	if match := undefinedName.FindStringSubmatch(d.Message); match != nil {
		return match[1]
	}
	return ""
}

func (d Diagnostic) isSame(other Diagnostic) bool {
	return d.Line == other.Line && d.File == other.File && d.Message == other.Message
}

// refused is the build of a source that we turned down ourselves.
func refused(d Diagnostic) Build {
	d.Severity = "error"
	return Build{Errors: []Diagnostic{d}}
}

var (
	// The lazy "??" tries a diagnostic with no location first, as its text may quote one.
	diagnosticLine = regexp.MustCompile(`^(?:(.+?)\((?:\d+ -- )?(\d{1,9})\) : )??(?:fatal )?(error|warning) (\d+): (.*)$`)
	echoedSource   = regexp.MustCompile(`^ *\d+ \| `)
	undefinedName  = regexp.MustCompile(`^(?:undefined symbol|cannot find method(?: or property)?|could not find type) "([\w.]+)"`)
)

// report is the compiler's output, taken apart.
type report struct {
	diagnostics []Diagnostic
	included    []string // listed only after a success
	text        string   // all but that list
}

func parseOutput(printed, workingDir string) report {
	var r report
	var text strings.Builder
	for line := range strings.Lines(printed) {
		line = strings.TrimRight(line, "\r\n")
		if file, ok := strings.CutPrefix(line, "Note: including file: "); ok {
			r.included = append(r.included, from(workingDir, file))
			continue
		}
		text.WriteString(line + "\n")
		if d, ok := parseDiagnostic(line, workingDir); ok {
			r.diagnostics = append(r.diagnostics, d)
		}
	}
	r.text = strings.TrimSpace(text.String())
	return r
}

func parseDiagnostic(line, workingDir string) (Diagnostic, bool) {
	match := diagnosticLine.FindStringSubmatch(line)
	if match == nil || echoedSource.MatchString(line) {
		return Diagnostic{}, false
	}
	d := Diagnostic{Severity: match[3], Code: match[4], Message: match[5]}
	if match[1] != "" {
		d.File = from(workingDir, match[1])
		d.Line, _ = strconv.Atoi(match[2])
	}
	return d, true
}

// withoutFolder leaves only the names of the files in dir.
func (r report) withoutFolder(dir string) report {
	dir += string(filepath.Separator)
	r.text = strings.ReplaceAll(r.text, dir, "")
	for i, d := range r.diagnostics {
		r.diagnostics[i].File = strings.TrimPrefix(d.File, dir)
	}
	return r
}

func (r report) build() Build {
	b := Build{Raw: textfile.Cut(r.text, maxRawBytes, ""), Truncated: len(r.text) > maxRawBytes}
	for _, d := range r.diagnostics {
		list := &b.Errors
		if d.Severity == "warning" {
			list = &b.Warnings
		}
		if d.File != "" {
			d.File = filepath.Clean(d.File)
		}
		switch {
		case slices.ContainsFunc(*list, d.isSame): // spcomp reports each use on a line
		case len(*list) == maxDiagnostics:
			b.Truncated = true
		default:
			*list = append(*list, d)
		}
	}
	return b
}

// from joins without cleaning, as the system follows a symlink before a "..".
func from(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return dir + string(filepath.Separator) + name
}
