package moderation

import (
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Request is what a moderator asks for.
type Request struct {
	Action  string `json:"action" validate:"required,oneof=kick ban unban mute unmute gag ungag say change_map"`
	UserID  int    `json:"userid,omitempty" validate:"omitempty,min=1" jsonschema_description:"The player, from get_live_state."`
	SteamID string `json:"steamid,omitempty" validate:"max=100" jsonschema_description:"The player, in place of userid. For ban and unban they need not be connected."`
	Reason  string `json:"reason,omitempty" validate:"max=100" jsonschema_description:"For kick and ban: shown to the player."`
	Minutes *int   `json:"minutes,omitempty" validate:"omitempty,min=0,max=5256000" jsonschema_description:"For ban: how long; 0 is for good."`
	Message string `json:"message,omitempty" jsonschema_description:"For say: up to 127 bytes, shown to everyone."`
	Map     string `json:"map,omitempty" validate:"max=128" jsonschema_description:"For change_map."`
}

// fieldsOf lists what an action takes.
func fieldsOf(action string) []string {
	switch action {
	case "kick":
		return []string{"userid", "steamid", "reason"}
	case "ban":
		return []string{"userid", "steamid", "reason", "minutes"}
	case "unban":
		return []string{"steamid"}
	case "say":
		return []string{"message"}
	case "change_map":
		return []string{"map"}
	}
	return []string{"userid", "steamid"}
}

// check refuses a field that the action would ignore. Whoever gives say a
// userid does not want all to read it, and a gag with minutes would not end.
func (r Request) check() error {
	taken := fieldsOf(r.Action)
	for _, field := range []struct {
		name  string
		given bool
	}{
		{"userid", r.UserID != 0}, {"steamid", r.SteamID != ""}, {"reason", r.Reason != ""},
		{"minutes", r.Minutes != nil && *r.Minutes != 0}, {"message", r.Message != ""}, {"map", r.Map != ""},
	} {
		if field.given && !slices.Contains(taken, field.name) {
			return router.Errorf(router.BadRequest, "%s: %s does not take it; it takes %s", field.name, r.Action, strings.Join(taken, ", "))
		}
	}
	return nil
}
