package moderation

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cvar"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// banFile is where writeid saves permanent bans. The game does not read it unasked.
const banFile = "banned_user.cfg"

// forgetsBans reports whether a restart loses the permanent bans, because no file
// that the game runs as it starts has `exec banned_user.cfg`.
func (g Game) forgetsBans(ctx context.Context) (bool, error) {
	serverCfg, err := cvar.Read(ctx, g.Link, "servercfgfile")
	if err != nil && router.AsError(err).Code != router.NotFound {
		return false, err
	}
	restored, err := g.ExecsAtStart(ctx, banFile, serverCfg.Value)
	return err == nil && !restored, err
}

// restartWarning says if a permanent ban may not outlast a restart.
func (g Game) restartWarning(ctx context.Context) string {
	const remedy = "add the line `exec " + banFile + "` to the server's cfg file"
	switch forgets, err := g.forgetsBans(ctx); {
	case err != nil: // its text may hold paths, which a moderator is not shown
		return "A restart forgets this ban unless a cfg file reads the ban list, and the cfg files could not be checked. If none does, " + remedy + "."
	case forgets:
		return "A restart forgets this ban, because no cfg file that the game runs as it starts reads the ban list. To keep it, " + remedy + "."
	}
	return ""
}

func (p *Plan) ban(request Request, steamID string) error {
	if request.Minutes == nil {
		return router.Errorf(router.BadRequest, "minutes: is required for ban; 0 is for good")
	}
	if p.Player != nil {
		if _, err := normalSteamID(p.Player.SteamID); err != nil {
			return router.Errorf(router.PreconditionFailed, "that player has no confirmed SteamID to ban, as a bot has none; kick them instead")
		}
		steamID = p.Player.SteamID // in the form that this game reads
		if err := p.kick(cmp.Or(request.Reason, "Banned by an admin")); err != nil {
			return err
		}
	}

	ban := fmt.Sprintf("banid %d %s", *request.Minutes, steamID)
	if p.bansForGood = *request.Minutes == 0; p.bansForGood {
		ban += "; writeid"
	}
	p.Line = strings.TrimSuffix(ban+"; "+p.Line, "; ")
	p.verify = func(ctx context.Context, _ string) (string, error) {
		switch listed, err := p.findBan(ctx, steamID); {
		case err != nil:
			return "", unread(err)
		case listed == "":
			return "the server's ban list does not have " + steamID, nil
		}
		return p.awaitDeparture(ctx)
	}
	return nil
}

func (p *Plan) unban(ctx context.Context, given string) error {
	if given == "" {
		return router.Errorf(router.BadRequest, "steamid: is required for unban")
	}
	steamID, err := normalSteamID(given)
	if err != nil {
		return err
	}
	listed, err := p.findBan(ctx, steamID)
	switch {
	case err != nil:
		return err
	case listed == "":
		return router.Errorf(router.NotFound, "%s is not on the server's ban list; a ban that SourceBans or another plugin keeps must be lifted there", steamID)
	}
	p.Line = fmt.Sprintf("removeid %s; writeid", listed)
	p.verify = func(ctx context.Context, _ string) (string, error) {
		switch listed, err := p.findBan(ctx, steamID); {
		case err != nil:
			return "", unread(err)
		case listed != "":
			return "the server's ban list still has " + steamID, nil
		}
		return "", nil
	}
	return nil
}

// findBan returns steamID as the server's ban list spells it, or "" if it is not there.
func (p *Plan) findBan(ctx context.Context, steamID string) (string, error) {
	list, err := p.game.Link.Console(ctx, "listid")
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(list.Text) {
		// An entry starts with its number, and a log line that strays into the reply does not.
		if line = strings.TrimSpace(line); line != "" && '0' <= line[0] && line[0] <= '9' {
			if listed := steamIDPattern.FindString(line); sameAccount(listed, steamID) {
				return listed, nil
			}
		}
	}
	switch {
	case list.Truncated:
		return "", router.Errorf(router.PreconditionFailed, "the ban list is too long to read over the socket; use rcon_exec")
	case !printedLine(list.Text, "ID filter list"):
		return "", router.Errorf(router.PreconditionFailed, "the server's listid command printed no ban list; a plugin may have replaced it")
	}
	return "", nil
}
