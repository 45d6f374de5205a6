package players

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/moderation"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/cfgtree"
)

const ModerateDoc = "Act on a player or the map: kick, ban, unban, mute (voice), gag (chat), unmute, ungag, say or change_map. " +
	"Name the player by userid or steamid from get_live_state, never by name. " +
	"kick, ban and change_map return requiresConfirmation until you pass confirm: true. " +
	"ok is read back from the server: the player is gone, the ban is listed, the map has loaded. " +
	"Bans go to SourceBans++ if it runs, else on the engine's list, where a restart ends a timed one. mute and gag need basecomm.smx, and last until they are lifted or the player leaves."

type moderateInput struct {
	game.Target
	moderation.Request
	gate.Confirmation
}

type Moderation struct {
	OK      bool             `json:"ok"`
	Player  *ModeratedPlayer `json:"player,omitempty" jsonschema_description:"The target, if they were connected. The name is their own text."`
	Output  string           `json:"output,omitempty" jsonschema_description:"What the console printed, for admins."`
	Error   string           `json:"error,omitempty"`
	Warning string           `json:"warning,omitempty" jsonschema_description:"What will undo it, or could not be checked."`
	gate.Preview
}

type ModeratedPlayer struct {
	UserID  int    `json:"userid"`
	SteamID string `json:"steamid"`
	Name    string `json:"name"`
}

func (t Tools) Moderate(ctx context.Context, in moderateInput) (Moderation, error) {
	plan, err := moderation.Prepare(ctx, moderation.Game{
		Link: t.link, ExecsAtStart: cfgtree.New(t.files).ExecsAtStart, LastMapStart: t.lastMapStart, FollowLog: t.followLog,
		SavedBans: t.savedBans, EditBanFile: t.editBanFile,
	}, in.Request)
	if err != nil {
		return Moderation{}, err
	}
	if plan.Account != 0 { // a user id does not say for long who it was
		audit.NoteHarmless(ctx, "steamid", plan.Account.String())
	}
	var result Moderation
	var details []string
	if p := plan.Player; p != nil {
		result.Player = &ModeratedPlayer{UserID: p.UserID, SteamID: p.SteamID, Name: p.Name}
		details = append(details, fmt.Sprintf("The player is %q, %s.", p.Name, p.SteamID))
	}
	if held, needed := in.Hold(ctx, plan.Line, details...); needed {
		result.Preview = held
		result.Hint += t.suggestMap(ctx, in.Map, " No installed map has that name: did you mean %s?")
		return result, nil
	}

	output, failure, err := plan.Run(ctx)
	result.OK, result.Error, result.Command = failure == "", failure, plan.Line
	if result.OK && err == nil {
		result.Warning = strings.TrimSpace(plan.Warning(ctx) + " " + t.recordBan(ctx, in.Request, plan))
	} else if err == nil {
		result.Error += t.suggestMap(ctx, in.Map, "; did you mean %s?")
	}
	if access.CallerIs(ctx, access.Admin) { // any log line can stray into it
		result.Output = output
	}
	return result, err
}

// suggestMap puts the nearest installed map into format. It returns "" if the name is right, or no map is near.
func (t Tools) suggestMap(ctx context.Context, name, format string) string {
	if name == "" {
		return ""
	}
	if near, ok := t.maps.Installed(ctx).Nearest(name); ok {
		return fmt.Sprintf(format, near)
	}
	return ""
}

func (t Tools) lastMapStart(ctx context.Context) (int64, error) {
	err := t.collector.CatchUp(ctx)
	if cmp.Or(err, t.feed.Fault()) != nil {
		err = errors.New("events cannot be stored in dataDir")
	}
	return t.feed.Latest(plugin.EventMapStart), err
}
