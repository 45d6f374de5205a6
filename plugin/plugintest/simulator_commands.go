package plugintest

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

const maxExecDepth = 16

type commandTable = map[string]func(args []string) string

func (s *Simulator) commandTable() commandTable {
	table := commandTable{
		"changelevel": s.changeLevel,
		"cvarlist":    s.cvarList,
		"echo":        func(args []string) string { return strings.Join(args, " ") + " \n" },
		"exec":        s.exec,
		"kickid":      s.kickID,
		"map":         s.changeLevel,
		"maps":        listMaps,
		"say":         func(args []string) string { return "Console: " + strings.Join(args, " ") + "\n" },
		"sm":          s.sm,
		"sm_cvar":     s.smCvar,
		"status":      s.status,
		"tf_bot_add":  func(args []string) string { s.addBots(max(1, number(arg(args, 0)))); return "" },
	}
	maps.Copy(table, s.adminCommands())
	if s.bridge != nil && !s.options.Older {
		table["mcp_bridge_rpc"], table["mcp_bridge_more"], table["mcp_bridge_poll"] = s.rpc, s.more, s.poll
	}
	maps.Copy(table, s.handlers)
	return table
}

func (s *Simulator) execute(text string) string {
	var printed strings.Builder
	for _, command := range plugin.Split(text) {
		var args []string
		for _, a := range command.Args[1:] {
			args = append(args, a.Text)
		}
		name := strings.ToLower(command.Args[0].Text)
		run, c := s.commandTable()[name], s.cvars[name]
		switch {
		case run != nil:
			printed.WriteString(run(args))
		case c == nil:
			fmt.Fprintf(&printed, "Unknown command \"%s\"\n", command.Args[0].Text)
		case len(args) == 0:
			printed.WriteString(c.describe())
		default:
			s.setCvar(c, strings.Join(args, " "))
		}
	}
	return printed.String()
}

func arg(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// folder returns a folder of the game, which is empty if there is no game folder.
func (s *Simulator) folder(path string) fs.FS {
	if s.options.GameDir == "" {
		return os.DirFS("")
	}
	return os.DirFS(filepath.Join(s.options.GameDir, path))
}

func (s *Simulator) exec(args []string) string {
	text, err := fs.ReadFile(s.folder("cfg"), strings.TrimSuffix(arg(args, 0), ".cfg")+".cfg")
	if err != nil || s.execDepth == maxExecDepth {
		return fmt.Sprintf("'%s' not present; not executing.\n", arg(args, 0))
	}
	s.execDepth++
	defer func() { s.execDepth-- }()
	return s.execute(strings.TrimPrefix(string(text), "\uFEFF"))
}

func (s *Simulator) changeLevel(args []string) string {
	if !slices.Contains(simulatedMaps, arg(args, 0)) {
		return fmt.Sprintf("changelevel failed: %s not found\n", arg(args, 0))
	}
	s.changeMap(args[0])
	return ""
}

func listMaps(args []string) string {
	text := "-------------\n"
	for _, name := range simulatedMaps {
		if strings.Contains(name, strings.Trim(arg(args, 0), "*")) {
			text += "PENDING:   (fs) " + name + ".bsp\n"
		}
	}
	return text
}

func (s *Simulator) kickID(args []string) string {
	id, rest := cutID(args)
	p := s.findPlayer(id)
	if p == nil {
		return fmt.Sprintf("userid \"%s\" not found\n", id)
	}
	return s.drop(p, cmp.Or(strings.Join(rest, " "), "Kicked from server"))
}

// cutID rejoins a SteamID that came without quotes, and so was split at its colons.
func cutID(args []string) (id string, rest []string) {
	n := min(1, len(args))
	if len(args) >= 5 && args[1] == ":" {
		n = 5
	}
	return strings.Join(args[:n], ""), args[n:]
}

func (s *Simulator) status([]string) string {
	state := s.state()
	var text strings.Builder
	fmt.Fprintf(&text, "hostname: %s\nmap     : %s at: 0 x, 0 y, 0 z\nplayers : %d humans, %d bots (%d max)\n",
		s.cvars["hostname"].Value, state.Map, state.Humans, state.Bots, state.MaxPlayers)
	text.WriteString("# userid name                uniqueid            connected ping loss state  adr\n")
	for _, p := range state.Players {
		fmt.Fprintf(&text, "# %6d %-19s %-19s ", p.UserID, `"`+p.Name+`"`, p.SteamID)
		if p.Bot {
			text.WriteString("                    active\n")
		} else {
			fmt.Fprintf(&text, "%02d:%02d     %4d    0 active %s:27005\n", p.ConnectedSeconds/60, p.ConnectedSeconds%60, p.Ping, p.Address)
		}
	}
	return text.String()
}

// adminCommands are those of SourceMod's stock plugins.
func (s *Simulator) adminCommands() commandTable {
	setting := func(verb string, set func(*player)) func([]string) string {
		return s.onTarget(func(p *player, _ []string) string {
			set(p)
			return fmt.Sprintf("[SM] %s %s.\n", verb, p.Name)
		})
	}
	return commandTable{
		"sm_gag":    setting("Gagged", func(p *player) { p.Gagged = true }),
		"sm_ungag":  setting("Ungagged", func(p *player) { p.Gagged = false }),
		"sm_mute":   setting("Muted", func(p *player) { p.Muted = true }),
		"sm_unmute": setting("Unmuted", func(p *player) { p.Muted = false }),
		"sm_kick": s.onTarget(func(p *player, args []string) string {
			return fmt.Sprintf("[SM] Kicked %s.\n", p.Name) + s.drop(p, cmp.Or(strings.Join(args, " "), "Kicked by admin"))
		}),
		"sm_ban": s.onTarget(func(p *player, args []string) string {
			s.bans[p.SteamID] = !p.Bot
			return fmt.Sprintf("[SM] Banned player \"%s\" for %d minutes.\n", p.Name, number(arg(args, 0))) + s.drop(p, cmp.Or(arg(args, 1), "Banned"))
		}),
		"sm_addban": func(args []string) string {
			id, _ := cutID(args[min(1, len(args)):])
			s.bans[id] = true
			return "[SM] Ban has been added.\n"
		},
		"sm_unban": func(args []string) string {
			id, _ := cutID(args)
			delete(s.bans, id)
			return fmt.Sprintf("[SM] Removed bans matching filter: %s\n", id)
		},
		"sm_say": func(args []string) string {
			return fmt.Sprintf("[basechat.smx] \"Console<0><Console><Console>\" triggered sm_say (text %s)\n", strings.Join(args, " "))
		},
		"sm_map": func(args []string) string {
			if s.changeLevel(args) != "" {
				return fmt.Sprintf("[SM] Map %s was not found.\n", arg(args, 0))
			}
			return fmt.Sprintf("[SM] Changing map to %s...\n", args[0])
		},
	}
}

func (s *Simulator) onTarget(act func(p *player, args []string) string) func([]string) string {
	return func(args []string) string {
		id, rest := cutID(args)
		if p := s.findPlayer(strings.TrimPrefix(id, "#")); p != nil {
			return act(p, rest)
		}
		return "[SM] No matching client was found.\n"
	}
}
