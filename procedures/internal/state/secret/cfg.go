package secret

import (
	"regexp"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// cvarShape tells a cvar's name from an ordinary word, such as "Secret" in a host name.
var cvarShape = regexp.MustCompile(`^\w*_\w*`)

// CfgDiff is [Mask.Text] for a unified diff of a .cfg file: it also hides the
// value of each password. Everything else on the line stays as it is.
func (m Mask) CfgDiff(diff string) string {
	var masked strings.Builder
	for line := range strings.Lines(diff) {
		masked.WriteString(line[:1]) // +, - or a space
		masked.WriteString(maskValues(line[1:], true))
	}
	return m.Text(masked.String())
}

// maskValues hides the passwords on one line, also those that are commented out
// or stand inside a quoted command. Only in code is any first word a name.
func maskValues(line string, isCode bool) string {
	var (
		masked strings.Builder
		copied int // how much of line is in masked
		end    int // of the last command
	)
	replace := func(from, to int, with string) {
		masked.WriteString(line[copied:from] + with)
		copied = to
	}
	for _, command := range plugin.Split(line) {
		end = command.Args[len(command.Args)-1].End
		for i, arg := range command.Args {
			if from, ok := valueStart(command.Args[i:], isCode && i == 0); ok {
				if strings.HasPrefix(line[end:], "//") { // the rest of an address that has no quotes
					end = len(strings.TrimRight(line, "\r\n"))
				}
				replace(from, end, Length(end-from))
				break
			}
			if arg.Quoted {
				replace(arg.Start+1, arg.Start+1+len(arg.Text), maskValues(arg.Text, false))
			}
		}
	}
	if _, comment, ok := strings.Cut(line[end:], "//"); ok && (IsName(comment) || strings.Contains(comment, keyValuesPassword)) {
		comment = strings.TrimLeft(comment, "/")
		replace(len(line)-len(comment), len(line), maskValues(comment, strings.HasPrefix(strings.TrimSpace(comment), `"`)))
	}
	return masked.String() + line[copied:]
}

// keyValuesPassword is the key of a password in SourceMod's databases.cfg.
const keyValuesPassword = "pass"

// valueStart returns where the value begins, if the first of args names a password and has one.
func valueStart(args []plugin.Arg, isFirstWord bool) (offset int, ok bool) {
	name := cvarShape.FindString(args[0].Text)
	if isFirstWord {
		name, _, _ = strings.Cut(args[0].Text, "=")
	}
	switch rest := args[0].Text[len(name):]; {
	case !IsName(name) && name != keyValuesPassword:
		return 0, false
	case len(rest) > 1 && rest[0] == '=' && !args[0].Quoted: // people write name=value
		return args[0].End - len(rest) + 1, true
	case len(args) > 1 && strings.TrimPrefix(rest, "=") == "":
		return args[1].Start, true
	}
	return 0, false
}
