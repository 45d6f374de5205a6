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
	// Evidence is all that was found, where Reason only sums it up. A confirmation
	// holds while it stays the same. Without it, the details must.
	Evidence string
}

// A command here is a name, or a name and the arguments that it must start with.
var commandsByEffect = map[string][]string{
	"stops or restarts the server": {
		"quit", "exit", "restart", "_restart", "killserver", "sv_shutdown", "shutdown", "crash", "disconnect",
	},
	"changes the map, ending the game in progress": {
		"map", "map_background", "changelevel", "changelevel2", "changelevel_next", "reload", "sm_map", "sm_votemap",
		"map_commentary", "map_edit", "host_map", "host_workshop_map", "host_workshop_collection", "load",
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
		"mp_forcewin", "mp_scrambleteams", "mp_switchteams", "mp_forcerespawnplayers", "mp_waitingforplayers_restart",
		"endround", "tf_mvm_jump_to_wave", "tf_mvm_force_victory",
	},
	"freezes the game while it works out the map's navigation, and then reloads the map": {
		"nav_generate", "nav_generate_incremental", "nav_analyze",
	},
	"can stop SourceMod, or an extension and every plugin that needs it": {
		"meta unload", "meta force_unload", "meta clear", "meta pause", "meta reload",
		"plugin_unload", "plugin_pause", "plugin_pause_all", "sm exts unload", "sm exts reload",
	},
	"unloads every plugin, the bridge too": {"sm plugins unload_all"},
}

// Without an argument these only print their value.
var settingEffects = map[string]string{
	"rcon_password":  "changes the RCON password, which locks out whoever has the old one, this program too",
	"sv_password":    "changes the password that players need to join",
	"tf_mvm_popfile": "loads another mission, ending the one in progress",
}

// These stock commands need a confirmation only for a group of players, such as @all or @red.
var punishments = []string{
	"sm_slay", "sm_slap", "sm_burn", "sm_firebomb", "sm_timebomb", "sm_freeze", "sm_freezebomb", "sm_blind", "sm_drug",
	"sm_gravity", "sm_noclip", "sm_beacon", "sm_rename", "sm_mute", "sm_gag", "sm_silence", "sm_voteslay", "sm_voteburn",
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

// effectOf returns what a command does that needs a confirmation, starting with the arguments that make it so.
func effectOf(name string, args []string) string {
	if effect, isSetting := settingEffects[name]; isSetting && len(args) > 0 {
		return effect
	}
	if slices.Contains(punishments, name) && len(args) > 0 && strings.HasPrefix(args[0], "@") {
		return args[0] + " acts on a whole group of players"
	}
	for effect, commands := range commandsByEffect {
		for _, command := range commands {
			words := strings.Fields(command)
			if leading := words[1:]; words[0] == name && slices.EqualFunc(leading, args[:min(len(args), len(leading))], strings.EqualFold) {
				return strings.Join(append(leading, effect), " ")
			}
		}
	}
	return ""
}
