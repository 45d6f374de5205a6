package errorlog

import (
	"fmt"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

const (
	// maxMessage is the longest message kept, in bytes.
	maxMessage = 2048
	// maxFrames is the deepest stack kept.
	maxFrames = 24

	maxField = 512 // a frame, a path or a name
	cutMark  = "… (cut)"
)

// Entry is one error, however many lines the log spent on it.
type Entry struct {
	At      time.Time `json:"-"`
	Message string    `json:"message"`
	Plugin  string    `json:"plugin,omitempty" jsonschema_description:"The plugin's file under the plugins folder."`
	File    string    `json:"file,omitempty" jsonschema_description:"The source file, as the compiler was given it."`
	Line    int       `json:"line,omitempty"`
	Native  string    `json:"native,omitempty" jsonschema_description:"The native that threw."`
	Stack   []string  `json:"stack,omitempty" jsonschema_description:"Innermost call first."`

	TimeGuessed bool `json:"timeGuessed,omitempty" jsonschema_description:"The log's stamp does not tell the time to the second."`
}

func slashed(name string) string {
	return strings.ReplaceAll(name, `\`, "/")
}

// detached returns a copy of bounded size that holds on to none of the text it was parsed from.
func (e Entry) detached() Entry {
	kept := Entry{
		At: e.At, TimeGuessed: e.TimeGuessed, Line: e.Line, Message: textfile.Cut(e.Message, maxMessage, cutMark),
		Plugin: textfile.Cut(e.Plugin, maxField, cutMark), File: textfile.Cut(e.File, maxField, cutMark), Native: textfile.Cut(e.Native, maxField, cutMark),
	}
	for i, frame := range e.Stack {
		if i == maxFrames-1 && len(e.Stack) > maxFrames {
			kept.Stack = append(kept.Stack, fmt.Sprintf("… (%d more frames)", len(e.Stack)-i))
			break
		}
		kept.Stack = append(kept.Stack, textfile.Cut(frame, maxField, cutMark))
	}
	return kept
}
