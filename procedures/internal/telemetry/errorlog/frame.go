package errorlog

import (
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// A frame is a line of script in a stack.
type frame struct {
	file     string
	line     int
	function string // without its methodmap; empty if not known
}

// readFrame reads "[1] Line 12, file.sp::Function". Of "[0] Native" it returns only the call.
func readFrame(text string) (f frame, call string, scripted bool) {
	_, call, _ = strings.Cut(text, "] ")
	place, scripted := strings.CutPrefix(call, "Line ")
	number, place, _ := strings.Cut(place, ", ")
	line, err := strconv.ParseUint(number, 10, 31)
	if end := strings.LastIndex(place, "::"); scripted && err == nil && end > 0 {
		function, _, _ := strings.Cut(place[end+len("::"):], "<") // <unknown function>
		f = frame{file: place[:end], line: int(line), function: function[strings.LastIndexByte(function, '.')+1:]}
	}
	return f, call, scripted
}

// frames returns where the error happened, and the frames that led there, with
// forward slashes. The plugin's main source counts as the outermost.
func (e Entry) frames() (failing frame, outer []frame) {
	failing = frame{file: slashed(e.File), line: e.Line}
	for _, text := range e.Stack {
		f, _, _ := readFrame(text)
		if f.file = slashed(f.file); f.file == failing.file && failing.function == "" {
			failing.function = f.function
		} else if f.file != "" {
			outer = append(outer, f)
		}
	}
	if e.Plugin != "" {
		outer = append(outer, frame{file: plugin.Name(e.Plugin).Stem() + ".sp", line: 1})
	}
	return failing, outer
}
