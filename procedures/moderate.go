package procedures

import (
	"cmp"
	"context"
	"errors"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/moderation"
)

const moderateDoc = "Act on a player or the map: kick, ban, unban, mute (voice), gag (chat), unmute, ungag, say or change_map. " +
	"Name the player by userid or steamid from get_live_state, never by name. " +
	"kick, ban and change_map return requiresConfirmation until you pass confirm: true. " +
	"ok is read back from the server: the player is gone, the ban is listed, the map has loaded. " +
	"Bans go on the engine's own list. mute and gag need basecomm.smx, and last until they are lifted or the player leaves."

type moderateInput struct {
	target
	moderation.Request
	confirmation
}

type moderateResult struct {
	OK     bool             `json:"ok"`
	Player *moderatedPlayer `json:"player,omitempty" jsonschema_description:"The target, if they were connected. The name is their own text."`
	Output string           `json:"output,omitempty" jsonschema_description:"What the console printed, for admins."`
	Error  string           `json:"error,omitempty"`
	preview
}

type moderatedPlayer struct {
	UserID  int    `json:"userid"`
	SteamID string `json:"steamid"`
	Name    string `json:"name"`
}

func moderate(ctx context.Context, s *gameServer, in moderateInput) (moderateResult, error) {
	plan, err := moderation.Prepare(ctx, moderation.Game{Link: s.link, LastMapStart: s.lastMapStart}, in.Request)
	if err != nil {
		return moderateResult{}, err
	}
	var result moderateResult
	if p := plan.Player; p != nil {
		result.Player = &moderatedPlayer{UserID: p.UserID, SteamID: p.SteamID, Name: p.Name}
	}
	if held, needed := in.hold(plan.Line); needed {
		result.preview = held
		return result, nil
	}

	output, failure, err := plan.Run(ctx)
	result.OK, result.Error, result.Command = failure == "", failure, plan.Line
	if callerIs(ctx, access.Admin) { // any log line can stray into it
		result.Output = output
	}
	return result, err
}

func (s *gameServer) lastMapStart(ctx context.Context) (int64, error) {
	err := s.collector.CatchUp(ctx)
	if cmp.Or(err, s.feed.Fault()) != nil {
		err = errors.New("events cannot be stored in dataDir")
	}
	return s.feed.Latest("map_start"), err
}
