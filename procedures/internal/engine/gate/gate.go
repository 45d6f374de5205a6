// Package gate finds the console commands that need a confirmation. It guards
// against accidents: roles, not the gate, decide who may use the console.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// A Finding is a command that needs a confirmation, and why.
type Finding struct {
	Command string // its name, in lower case
	Reason  string
}

var commandsByEffect = map[string][]string{
	"stops or restarts the server": {
		"quit", "exit", "restart", "_restart", "killserver", "sv_shutdown", "shutdown", "crash",
	},
	"changes the map, ending the game in progress": {
		"map", "map_background", "changelevel", "changelevel2", "changelevel_next", "reload", "sm_map", "sm_votemap",
	},
	"removes players from the server": {
		"kick", "kickall", "kickid", "kickid_ex", "sm_kick", "sm_votekick",
	},
	"bans a player or an address": {
		"ban", "banid", "banip", "addip", "sm_ban", "sm_banip", "sm_addban", "sm_voteban",
	},
	"runs every command in a file": {
		"exec", "execifexists", "sm_execcfg",
	},
	"ends or restarts the game in progress": {
		"mp_restartgame", "mp_restartgame_immediate", "mp_restartround", "mp_tournament_restart",
		"mp_forcewin", "mp_scrambleteams", "mp_switchteams",
	},
}

var passwordEffects = map[string]string{
	"rcon_password": "changes the RCON password, which locks out whoever has the old one, this program too",
	"sv_password":   "changes the password that players need to join",
}

// maxNesting bounds how far commands that run other commands are followed.
const maxNesting = 8

// Check splits line as the engine would, and returns the first command in it
// that needs a confirmation.
func Check(line string) (Finding, bool) { return checkLine(line, 0) }

func checkLine(line string, depth int) (Finding, bool) {
	for _, command := range plugin.Split(line) {
		words := make([]string, len(command.Args))
		for i, arg := range command.Args {
			words[i] = arg.Text
		}
		if finding, found := checkWords(words, depth); found {
			return finding, true
		}
	}
	return Finding{}, false
}

func checkWords(words []string, depth int) (Finding, bool) {
	name, args := strings.ToLower(words[0]), words[1:]
	if effect := effectOf(name, args); effect != "" {
		return Finding{Command: name, Reason: name + " " + effect}, true
	}
	if depth > maxNesting {
		return Finding{Command: name, Reason: fmt.Sprintf("%s is inside more than %d other commands, which is too deep to check", name, maxNesting)}, true
	}
	if len(args) == 0 {
		return Finding{}, false
	}

	switch depth++; name {
	case "sm_rcon", "rcon":
		// Whether the arguments keep their quotes on the way depends on the plugin, so try both.
		if finding, found := checkWords(args, depth); found {
			return finding, true
		}
		return checkLine(strings.Join(args, " "), depth)
	case "alias":
		return checkLine(strings.Join(args[1:], " "), depth)
	case "sm_cvar":
		return checkWords(args, depth)
	case "sm_resetcvar", "toggle", "incrementvar", "multvar":
		return checkWords([]string{args[0], "a new value"}, depth)
	}
	return Finding{}, false
}

func effectOf(name string, args []string) string {
	if effect, isPassword := passwordEffects[name]; isPassword && len(args) > 0 {
		return effect
	}
	if name == "sm" && len(args) > 1 && strings.EqualFold(args[0]+" "+args[1], "plugins unload_all") {
		return "plugins unload_all unloads every plugin, the bridge too"
	}
	for effect, commands := range commandsByEffect {
		if slices.Contains(commands, name) {
			return effect
		}
	}
	return ""
}
