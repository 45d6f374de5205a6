package plugin

import (
	"strings"
)

// The engine drops a command that is longer, or has more arguments, than this.
const (
	maxCommandBytes = 510
	maxCommandArgs  = 64
)

// breakCharacters are each an argument of their own outside quotes.
const breakCharacters = "{}()':"

// A Command is one command of a console line or a .cfg file.
type Command struct {
	Args []Arg // the name, then its arguments; never empty
	Line int   // counted from 1
}

// An Arg is one token of a [Command].
type Arg struct {
	Text       string // without its quotes
	Start, End int    // byte offsets in the text that was split, quotes included
	Quoted     bool
}

// Split divides text into commands and arguments as the engine does. A newline
// always ends a command. Outside quotes a semicolon ends one too, // starts a
// comment, and each of {}()': stands alone. Nothing escapes a quote, and one
// that is left open runs to the end of its line.
func Split(text string) []Command {
	var commands []Command
	offset, number := 0, 0
	for line := range strings.Lines(text) {
		number++
		end := offset + len(strings.TrimRight(line, "\r\n"))
		for at := offset; at < end; {
			var args []Arg
			if args, at = scanCommand(text[:end], at); len(args) > 0 {
				commands = append(commands, Command{Args: args, Line: number})
			}
		}
		offset += len(line)
	}
	return commands
}

// scanCommand reads one command from text, which ends where the line does.
func scanCommand(text string, at int) (args []Arg, next int) {
	for at < len(text) {
		switch {
		case text[at] == ';':
			return args, at + 1
		case strings.HasPrefix(text[at:], "//"):
			return args, len(text)
		case text[at] <= ' ':
			at++
		default:
			arg := scanArg(text, at)
			args, at = append(args, arg), arg.End
		}
	}
	return args, at
}

func scanArg(text string, start int) Arg {
	end := start + 1
	if text[start] == '"' {
		inner, rest, _ := strings.Cut(text[end:], `"`)
		return Arg{Text: inner, Start: start, End: len(text) - len(rest), Quoted: true}
	}
	if !endsWord(text[start:]) {
		for end < len(text) && !endsWord(text[end:]) {
			end++
		}
	}
	return Arg{Text: text[start:end], Start: start, End: end}
}

func endsWord(rest string) bool {
	return rest[0] <= ' ' || strings.IndexByte(breakCharacters+`";`, rest[0]) >= 0 || strings.HasPrefix(rest, "//")
}

// Quote returns text in quotes, as exactly one argument that can start no
// second command. The engine has no escapes, so text that holds a quote or a
// control character other than a tab is refused with [ErrInvalid].
func Quote(text string) (string, error) {
	for _, c := range []byte(text) {
		switch {
		case c == '"':
			return "", invalidf(`a console argument cannot hold a double quote (")`)
		case c == '\n' || c == '\r':
			return "", invalidf("a console argument cannot hold a newline")
		case c < ' ' && c != '\t':
			return "", invalidf("a console argument cannot hold the control character %U", c)
		}
	}
	return `"` + text + `"`, nil
}

// CheckLine refuses, with [ErrInvalid], a console line that the engine would cut
// or drop without a word. A [Link] makes this check on every line.
func CheckLine(line string) error {
	if len(line) > maxCommandBytes {
		return invalidf("the command is %d bytes long, and the console's limit is %d bytes", len(line), maxCommandBytes)
	}
	if strings.Contains(line, "\x00") {
		return invalidf("the command holds a NUL byte, where the engine would cut it")
	}
	commands := Split(line)
	if len(commands) == 0 {
		return invalidf("the command is empty")
	}
	for _, command := range commands {
		if len(command.Args) > maxCommandArgs {
			return invalidf("the command has %d arguments, and the console's limit is %d", len(command.Args), maxCommandArgs)
		}
	}
	return nil
}
