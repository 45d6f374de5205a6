package audit

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/access"
)

// secretWords are what the names of password cvars, and of the commands that
// take one, have in them.
const secretWords = `passw|_pass\b|_pwd?\b|secret|token|apikey|_key\b|webhook|setsteamaccount|sm_addadmin`

var (
	secretName = regexp.MustCompile(`(?i)` + secretWords)
	// secretSetting finds such a name in prose, where the word "password" alone is no cvar.
	secretSetting = regexp.MustCompile(`(?i)\w+_\w*(?:` + secretWords + `)\w*`)
)

// maskCommands hides whatever follows a password's name in each command of a
// console line. The other commands stay, so a password cannot cover for them.
func maskCommands(line string) string {
	if !secretName.MatchString(line) {
		return line
	}
	var commands []string
	for _, command := range plugin.Split(line) {
		commands = append(commands, maskCommand(line, command.Args))
	}
	return strings.Join(commands, "; ")
}

func maskCommand(line string, args []plugin.Arg) string {
	var kept strings.Builder
	at, end := args[0].Start, args[len(args)-1].End
	for _, arg := range args {
		if !secretName.MatchString(arg.Text) {
			continue
		}
		if arg.Quoted { // alias and sm_rcon take a whole line as one argument
			kept.WriteString(line[at:arg.Start] + `"` + maskCommands(arg.Text) + `"`)
		} else {
			kept.WriteString(line[at:arg.End])
		}
		if rest := strings.TrimSpace(line[arg.End:end]); rest != "" {
			kept.WriteString(" " + lengthMark(len(rest)))
		}
		return kept.String()
	}
	return line[at:end]
}

// A shorter secret would match ordinary words, and its gaps would give it away.
const minSecretBytes = 8

// secrets are texts to hide wherever they turn up, longest first.
type secrets []string

func newSecrets(all []string) secrets {
	long := slices.DeleteFunc(slices.Clone(all), func(secret string) bool { return len(secret) < minSecretBytes })
	slices.SortFunc(long, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return long
}

func (s secrets) mask(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, lengthMark(len(secret)))
	}
	return access.Secrets.ReplaceAllStringFunc(text, func(secret string) string { return lengthMark(len(secret)) })
}
