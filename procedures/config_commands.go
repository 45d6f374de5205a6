package procedures

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Commands start and stop a game server. Each is a program on this machine and
// its arguments, run with no shell from the config's folder.
type Commands struct {
	// Start is the program and arguments that server_power runs to start the game.
	Start []string `json:"start,omitzero"`
	// Stop is the program and arguments that server_power runs to stop the game.
	Stop []string `json:"stop,omitzero"`
	// Restart is the program and arguments that server_power runs to restart the game.
	Restart []string `json:"restart,omitzero"`
}

// byAction returns the commands that are set. A program that is named by a path starts at dir.
func (c *Commands) byAction(dir string) map[string][]string {
	commands := map[string][]string{}
	if c == nil {
		return commands
	}
	for action, args := range map[string][]string{"start": c.Start, "stop": c.Stop, "restart": c.Restart} {
		if len(args) == 0 {
			continue
		}
		if commands[action] = slices.Clone(args); strings.ContainsAny(args[0], `/\`) {
			commands[action][0] = absolute(dir, args[0])
		}
	}
	return commands
}

func (c *Commands) check(prefix string) error {
	commands := c.byAction("")
	for _, action := range slices.Sorted(maps.Keys(commands)) {
		if program := commands[action][0]; program == "" || strings.ContainsFunc(program, unicode.IsControl) {
			return fmt.Errorf("%scommands.%s: must start with a program's name or path; %s", prefix, action, backslashAdvice)
		}
	}
	return nil
}
