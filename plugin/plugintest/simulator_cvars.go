package plugintest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// cvar has the shape of the bridge's cvar_info.
type cvar struct {
	Name        string   `json:"name"`
	Value       string   `json:"value"`
	Default     string   `json:"default"`
	Min         *float64 `json:"min,omitempty"`
	Max         *float64 `json:"max,omitempty"`
	Flags       []string `json:"flags"`
	Description string   `json:"description"`
	Plugin      string   `json:"plugin,omitempty"`
}

func stockCvars() map[string]*cvar {
	cvars := map[string]*cvar{}
	for _, c := range []*cvar{
		{Name: "hostname", Default: "Simulated server", Description: "The server's name."},
		{Name: "mapcyclefile", Default: "mapcycle.txt", Description: "The file that lists the maps to play."},
		{Name: "mp_friendlyfire", Default: "0", Flags: []string{"notify", "replicated"}, Description: "Lets teammates hurt each other."},
		{Name: "mp_restartgame", Default: "0", Description: "Restarts the game."},
		{Name: "mp_teams_unbalance_limit", Default: "1", Min: new(0.0), Max: new(30.0), Flags: []string{"notify"}, Description: "How many more players one team may have."},
		{Name: "mp_timelimit", Default: "0", Flags: []string{"notify", "replicated"}, Description: "Minutes on each map."},
		{Name: "rcon_password", Flags: []string{"protected"}, Description: "The remote console's password."},
		{Name: "sv_cheats", Default: "0", Flags: []string{"notify", "replicated"}, Description: "Allows cheats."},
		{Name: "sv_gravity", Default: "800", Flags: []string{"notify", "replicated"}, Description: "World gravity."},
		{Name: "sv_password", Flags: []string{"protected", "notify"}, Description: "The password for joining."},
		{Name: "sm_flood_time", Default: "0.75", Min: new(0.0), Plugin: "antiflood.smx", Description: "Seconds between chat messages."},
		{Name: "tf_allow_server_hibernation", Default: "1", Description: "Lets an empty server hibernate."},
	} {
		c.Value, c.Flags = c.Default, append([]string{}, c.Flags...)
		cvars[c.Name] = c
	}
	return cvars
}

func (s *Simulator) setCvar(c *cvar, value string) {
	number, _ := strconv.ParseFloat(value, 64)
	switch {
	case c.Name == "mp_restartgame" && number > 0:
		s.emit(plugin.EventRoundStart, object{})
	case c.Min != nil && number < *c.Min:
		c.Value = fmt.Sprintf("%f", *c.Min)
	case c.Max != nil && number > *c.Max:
		c.Value = fmt.Sprintf("%f", *c.Max)
	default:
		c.Value = value
	}
}

func (c *cvar) describe() string {
	text := fmt.Sprintf(`"%s" = "%s"`, c.Name, c.Value)
	if c.Value != c.Default {
		text += fmt.Sprintf(` ( def. "%s" )`, c.Default)
	}
	if c.Min != nil {
		text += fmt.Sprintf(" min. %f", *c.Min)
	}
	if c.Max != nil {
		text += fmt.Sprintf(" max. %f", *c.Max)
	}
	return fmt.Sprintf("%s\n %s\n - %s\n", text, strings.Join(c.Flags, " "), c.Description)
}

func (s *Simulator) help(args []string) string {
	if c := s.cvars[strings.ToLower(arg(args, 0))]; c != nil {
		return c.describe()
	}
	return "help:  no cvar or command named " + arg(args, 0) + "\n"
}

func (s *Simulator) cvarList([]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.cvars)) {
		fmt.Fprintf(&text, "%-40s : %-8s : %s\n", name, s.cvars[name].Value, s.cvars[name].Description)
	}
	return text.String()
}

func (s *Simulator) smCvar(args []string) string {
	c := s.cvars[strings.ToLower(arg(args, 0))]
	switch {
	case c == nil:
		return fmt.Sprintf("[SM] Unable to find cvar: %s\n", arg(args, 0))
	case len(args) == 1:
		return fmt.Sprintf("[SM] Value of cvar \"%s\": \"%s\"\n", c.Name, c.Value)
	}
	s.setCvar(c, args[1])
	return fmt.Sprintf("[SM] Changed cvar \"%s\" to \"%s\".\n", c.Name, args[1])
}
