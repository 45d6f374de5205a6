package secret

import (
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// Command is [Mask.Text] for a console line: it also hides whatever follows a
// password's name in each command. The other commands stay, so that a password
// cannot cover for them.
func (m Mask) Command(line string) string { return m.Text(maskLine(line)) }

func maskLine(line string) string {
	if !IsName(line) {
		return line
	}
	var commands []string
	for _, command := range plugin.Split(line) {
		commands = append(commands, maskCommand(line, command.Args))
	}
	return strings.Join(commands, "; ")
}

func maskCommand(line string, args []plugin.Arg) string {
	start, end := args[0].Start, args[len(args)-1].End
	for _, arg := range args {
		if !IsName(arg.Text) {
			continue
		}
		kept, rest := line[start:arg.End], line[arg.End:end]
		if arg.Quoted { // alias and sm_rcon take a whole line as one argument
			kept = line[start:arg.Start] + `"` + maskLine(arg.Text) + `"`
		} else if name, _, _ := strings.Cut(arg.Text, "="); IsName(name) { // people write name=value
			kept, rest = line[start:arg.Start]+name, line[arg.Start+len(name):end]
		}
		if rest = strings.TrimSpace(rest); rest != "" {
			kept += " " + Length(len(rest))
		}
		return kept
	}
	return line[start:end]
}
