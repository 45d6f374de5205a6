package moderation

import (
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func parseTarget(text string) (steamid.ID, error) {
	if id, ok := steamid.Parse(text); ok {
		return id, nil
	}
	return 0, router.Errorf(router.BadRequest, "steamid: must look like [U:1:22202], STEAM_0:0:11101 or 76561197960287930; a name is never a target")
}

// isAccount reports whether text is a SteamID of the account, in whatever form.
func isAccount(text string, id steamid.ID) bool {
	parsed, ok := steamid.Parse(text)
	return ok && parsed == id
}

// asTheGameSpells gives a SteamID the form that the connected players' ids have.
// A game that shows STEAM_X:Y:Z may not read [U:1:N].
func asTheGameSpells(id steamid.ID, state plugin.State) string {
	for _, player := range state.Players {
		if _, ok := steamid.Parse(player.SteamID); ok && strings.HasPrefix(player.SteamID, "STEAM_") {
			universe, _, _ := strings.Cut(player.SteamID, ":")
			return universe + strings.TrimPrefix(id.Steam2(), "STEAM_0")
		}
	}
	return id.String()
}
