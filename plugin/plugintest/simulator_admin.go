package plugintest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// adminCommands act on players: the engine's, and those of SourceMod's stock plugins.
func (s *Simulator) adminCommands() commandTable {
	setting := func(kind, verb string, set func(*player)) func([]string) string {
		return s.onTarget(func(p *player, _ []string) string {
			set(p)
			s.moderated(kind, p, object{})
			return fmt.Sprintf("[SM] %s %s.\n", verb, p.Name)
		})
	}
	return commandTable{
		"kickid":    s.kickID,
		"banid":     s.banID,
		"removeid":  s.removeID,
		"listid":    s.listID,
		"listip":    func([]string) string { return "IP filter list: empty\n" },
		"writeid":   func([]string) string { return "Writing cfg/banned_user.cfg.\n" },
		"sm_gag":    setting("gag", "Gagged", func(p *player) { p.Gagged = true }),
		"sm_ungag":  setting("ungag", "Ungagged", func(p *player) { p.Gagged = false }),
		"sm_mute":   setting("mute", "Muted", func(p *player) { p.Muted = true }),
		"sm_unmute": setting("unmute", "Unmuted", func(p *player) { p.Muted = false }),
		"sm_kick": s.onTarget(func(p *player, args []string) string {
			s.moderated("kick", p, object{"reason": strings.Join(args, " ")})
			return fmt.Sprintf("[SM] Kicked %s.\n", p.Name) + s.drop(p, cmp.Or(strings.Join(args, " "), "Kicked by admin"))
		}),
		"sm_ban": s.onTarget(func(p *player, args []string) string {
			s.banID([]string{arg(args, 0), p.SteamID})
			s.moderated("ban", p, banDetails(args, args[min(1, len(args)):]))
			return fmt.Sprintf("[SM] Banned player \"%s\" for %d minutes.\n", p.Name, number(arg(args, 0))) + s.drop(p, cmp.Or(arg(args, 1), "Banned"))
		}),
		"sm_addban": func(args []string) string {
			s.banID(args)
			id, reason := cutID(args[min(1, len(args)):])
			s.moderated("ban", &player{Player: plugin.Player{SteamID: id}}, banDetails(args, reason))
			return "[SM] Ban has been added.\n"
		},
		"sm_unban": func(args []string) string {
			id, _ := cutID(args)
			delete(s.bans, id)
			s.moderated("unban", &player{Player: plugin.Player{SteamID: id}}, object{})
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

// moderated reports what one of SourceMod's commands did to a player, who has no name if they are not connected.
func (s *Simulator) moderated(kind string, p *player, payload object) {
	if payload["kind"], payload["steamid"] = kind, p.SteamID; p.Name != "" {
		payload["name"] = p.Name
	}
	s.emit("player_moderated", payload)
}

func banDetails(args, reason []string) object {
	return object{"keeper": "engine", "minutes": number(arg(args, 0)), "reason": strings.Join(reason, " ")}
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

// banID takes minutes, then a user id or a SteamID. Bans never run out.
func (s *Simulator) banID(args []string) string {
	id, _ := cutID(args[min(1, len(args)):])
	if p := s.findPlayer(id); p != nil {
		id = p.SteamID
	}
	if !strings.Contains(id, ":") {
		return fmt.Sprintf("banid:  couldn't find userid %s\n", id)
	}
	s.bans[id] = number(args[0])
	return ""
}

func (s *Simulator) removeID(args []string) string {
	id, _ := cutID(args)
	if _, banned := s.bans[id]; !banned {
		return fmt.Sprintf("removeid:  couldn't find %s\n", id)
	}
	delete(s.bans, id)
	return fmt.Sprintf("removeid:  filter removed for %s\n", id)
}

func (s *Simulator) listID([]string) string {
	if len(s.bans) == 0 {
		return "ID filter list: empty\n"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "ID filter list: %d entries\n", len(s.bans))
	for i, id := range slices.Sorted(maps.Keys(s.bans)) {
		length := "permanent"
		if s.bans[id] > 0 {
			length = fmt.Sprintf("%d.000 min", s.bans[id])
		}
		fmt.Fprintf(&text, "%d %s : %s\n", i+1, id, length)
	}
	return text.String()
}
