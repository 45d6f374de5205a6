package plugintest

import (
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
		"help":        s.help,
		"map":         s.changeLevel,
		"maps":        s.listMaps,
		"say":         func(args []string) string { return "Console: " + strings.Join(args, " ") + "\n" },
		"sm":          s.sm,
		"sm_cvar":     s.smCvar,
		"status":      s.status,
		"tf_bot_add":  func(args []string) string { s.addBots(max(1, number(arg(args, 0)))); return "" },
	}
	maps.Copy(table, s.adminCommands())
	if s.bridge != nil && !s.options.Older {
		table["mcp_bridge_rpc"], table["mcp_bridge_more"], table["mcp_bridge_poll"] = s.rpc, s.more, s.poll
		table["mcp_bridge_plugins"] = s.describeRunning
		table["mcp_bridge_status"] = func([]string) string { return "[MCP] Bridge " + simulatedVersion + ", boot " + s.bridge.boot + "\n" }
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

// installedMaps are those of the maps folder, or a few stock ones if it has none.
func (s *Simulator) installedMaps() (names []string) {
	files, _ := fs.Glob(s.folder("maps"), "*.bsp")
	if len(files) == 0 {
		return simulatedMaps
	}
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file, ".bsp"))
	}
	return names
}

func (s *Simulator) changeLevel(args []string) string {
	if !slices.Contains(s.installedMaps(), arg(args, 0)) {
		return fmt.Sprintf("changelevel failed: %s not found\n", arg(args, 0))
	}
	s.changeMap(args[0])
	return ""
}

func (s *Simulator) listMaps(args []string) string {
	var text strings.Builder
	for _, name := range s.installedMaps() {
		if strings.Contains(name, strings.Trim(arg(args, 0), "*")) {
			fmt.Fprintf(&text, "PENDING:   (fs) %s.bsp\n", name)
		}
	}
	return "-------------\n" + text.String()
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
