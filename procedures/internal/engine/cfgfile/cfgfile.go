// Package cfgfile reads and edits .cfg files, the engine's lists of console
// commands. It splits text with [plugin.Split], so it sees the commands that the
// confirmation gate sees.
package cfgfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

// forceCommand is SourceMod's way to set a cvar, even a hidden or cheat one.
const forceCommand = "sm_cvar"

const (
	// maxCommandBytes is the longest command that the engine runs.
	maxCommandBytes = 510
	// maxForcedBytes is where sm_cvar cuts a value, without a word.
	maxForcedBytes = 254
)

var (
	validName = regexp.MustCompile(`^[\w.+-]+$`)
	bareValue = regexp.MustCompile(`^[\w.+,-]+(/[\w.+,-]+)*$`)
	loneCR    = regexp.MustCompile(`\r[^\r\n]`)
)

// A File is a parsed .cfg file. It keeps every byte that it was parsed from.
type File struct {
	bom  string
	text string
}

var execCommands = []string{"exec", "execifexists", "sm_execcfg"}

// IsExec reports whether a command runs the file that its argument names.
func IsExec(command string) bool { return slices.Contains(execCommands, strings.ToLower(command)) }

// HasExtension reports whether name ends in .cfg, in any case.
func HasExtension(name string) bool { return strings.EqualFold(path.Ext(name), ".cfg") }

// Text returns the file's text, without a byte order mark.
func (f *File) Text() string { return f.text }

// Commands returns the file's commands, whose positions are in [File.Text].
func (f *File) Commands() []plugin.Command { return plugin.Split(f.text) }

// commandsOf yields the commands of the lines that it wants. It holds one line's
// at a time, so that editing a large file takes little memory.
func (f *File) commandsOf(wanted func(line string) bool) iter.Seq[plugin.Command] {
	return func(yield func(plugin.Command) bool) {
		number, start, end := 0, 0, 0
		for line := range strings.Lines(f.text) {
			if number, start, end = number+1, end, end+len(line); !wanted(line) {
				continue
			}
			for _, c := range plugin.Split(line) {
				for i := range c.Args {
					c.Args[i].Start += start
					c.Args[i].End += start
				}
				if c.Line = number; !yield(c) {
					return
				}
			}
		}
	}
}

// Parse refuses what is not a list of commands, naming the cause.
func Parse(data []byte) (*File, error) {
	if err := textfile.Check(data); err != nil {
		return nil, err
	}
	f := Split(data)
	if at := loneCR.FindStringIndex(f.text); at != nil {
		line := 1 + strings.Count(f.text[:at[0]], "\n")
		return nil, fmt.Errorf("line %d holds a CR with no LF, which ends no command; save the file with LF or CRLF line endings", line)
	}
	for c := range f.commandsOf(func(line string) bool { return strings.ContainsAny(line, "{}") }) {
		if isSection(c) {
			return nil, fmt.Errorf("it is a KeyValues file (see the brace on line %d), not a list of commands; use read_file and edit_file", c.Line)
		}
	}
	return f, nil
}

// CheckLineEndings refuses a text that the engine takes for one line, because CR alone ends its lines.
func CheckLineEndings(text []byte) error {
	if !bytes.Contains(text, []byte("\n")) && loneCR.Match(text) {
		return errors.New("its lines end in CR alone, which ends no command; save it with LF or CRLF line endings")
	}
	return nil
}

// Split takes any bytes for commands, as the engine would.
func Split(data []byte) *File {
	f := &File{}
	var marked bool
	if f.text, marked = strings.CutPrefix(string(data), textfile.BOM); marked {
		f.bom = textfile.BOM
	}
	return f
}

// isSection tells the braces of KeyValues from those of `hostname {EU} Pub`.
func isSection(c plugin.Command) bool {
	brace := func(arg plugin.Arg) bool { return !arg.Quoted && (arg.Text == "{" || arg.Text == "}") }
	return brace(c.Args[0]) || c.Args[0].Quoted && len(c.Args) > 1 && brace(c.Args[1])
}

// A Setting is a command that gives a cvar a value.
type Setting struct {
	Cvar   string // as the file spells it
	Value  string
	Line   int
	Forced bool // through sm_cvar

	start, end int  // of the value, with its quotes
	lead       int  // bytes of the command before the value
	needsQuote bool // a new value must be quoted, to keep the style or to stay apart from the name
}

// Setting reads c as the setting of cvar. A name with no value only prints.
func (f *File) Setting(c plugin.Command, cvar string) (Setting, bool) {
	args := c.Args
	forced := strings.EqualFold(args[0].Text, forceCommand)
	if forced {
		args = args[1:]
	}
	if len(args) < 2 || !strings.EqualFold(args[0].Text, cvar) {
		return Setting{}, false
	}
	name, value := args[0], args[1]
	s := Setting{
		Cvar: name.Text, Value: value.Text, Line: c.Line, Forced: forced,
		start: value.Start, end: args[len(args)-1].End, lead: value.Start - c.Args[0].Start,
		needsQuote: value.Quoted || value.Start == name.End,
	}
	// The engine takes the rest of the command, but sm_cvar only one argument.
	if len(args) > 2 && !forced {
		s.Value = f.text[s.start:s.end]
		if value.Quoted {
			s.Value = strings.TrimSuffix(s.Value[1:], `"`)
		}
	}
	return s, true
}

// Get returns the setting of cvar that wins, which is the last. Case is ignored.
func (f *File) Get(cvar string) (last Setting, found bool) {
	lower := strings.ToLower(cvar)
	for c := range f.commandsOf(func(line string) bool { return strings.Contains(strings.ToLower(line), lower) }) {
		if s, ok := f.Setting(c, cvar); ok {
			last, found = s, true
		}
	}
	return last, found
}

// Set returns the file's bytes with value in the setting that [File.Get] finds,
// and no other byte changed. If there is none, it appends a line.
func (f *File) Set(cvar, value string) ([]byte, error) {
	if err := CheckName(cvar); err != nil {
		return nil, err
	}
	s, found := f.Get(cvar)
	written, err := spell(value, s.needsQuote)
	if err = cmp.Or(err, checkForced(value, s.Forced)); err != nil {
		return nil, fmt.Errorf("value: %w", err)
	}
	if found && s.Value == value {
		return join(f.bom, f.text), nil
	}
	head, name, tail := f.text[:s.start], "", f.text[s.end:]
	if !found {
		s.lead, head, name, tail = len(cvar)+1, f.text, cvar+" ", textfile.Newline([]byte(f.text))
		if head != "" && !strings.HasSuffix(head, "\n") {
			name = tail + name
		}
	}
	if length := s.lead + len(written); length > maxCommandBytes {
		return nil, fmt.Errorf("value: the command would be %d bytes long, and the console's limit is %d bytes", length, maxCommandBytes)
	}
	return join(f.bom, head, name, written, tail), nil
}

// join copies each part once, where converting their sum would copy it twice.
func join(parts ...string) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	data := make([]byte, 0, size)
	for _, part := range parts {
		data = append(data, part...)
	}
	return data
}

// Command returns a console line of head and one argument, quoted unless it is a plain word.
func Command(head, argument string) (string, error) {
	written, err := spell(argument, false)
	return head + " " + written, err
}

// SetCommand returns the console line that sets a cvar, through sm_cvar if forced.
func SetCommand(cvar, value string, forced bool) (string, error) {
	if forced {
		cvar = forceCommand + " " + cvar
	}
	line, err := Command(cvar, value)
	return line, cmp.Or(err, checkForced(value, forced))
}

func checkForced(value string, forced bool) error {
	if forced && len(value) > maxForcedBytes {
		return fmt.Errorf("it is %d bytes long, and the limit of %s is %d bytes", len(value), forceCommand, maxForcedBytes)
	}
	return nil
}

func spell(value string, quoted bool) (string, error) {
	if !quoted && bareValue.MatchString(value) {
		return value, nil
	}
	return plugin.Quote(value)
}

// CheckName refuses a cvar name that would not stay one harmless word.
func CheckName(cvar string) error {
	switch {
	case !validName.MatchString(cvar):
		return fmt.Errorf("%q is not a cvar name: one holds only letters, digits and _ . + -", cvar)
	case strings.EqualFold(cvar, forceCommand):
		return errors.New("sm_cvar is a command: name the cvar that it sets")
	}
	return nil
}
