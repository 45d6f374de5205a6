package moderation

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (p *Plan) onPlayer(ctx context.Context, request Request) (err error) {
	if (request.UserID == 0) == (request.SteamID == "") {
		return router.Errorf(router.BadRequest, "userid, steamid: %s needs exactly one of them", request.Action)
	}
	if request.SteamID != "" {
		if request.SteamID, err = normalSteamID(request.SteamID); err != nil {
			return err
		}
	}
	state, err := p.game.Link.State(ctx)
	if err != nil {
		return err
	}
	p.Player = findPlayer(state, func(player plugin.Player) bool {
		return player.UserID == request.UserID || request.SteamID != "" && player.SteamID == request.SteamID
	})

	switch {
	case request.Action == "ban" && (p.Player != nil || request.SteamID != ""):
		return p.ban(request)
	case p.Player == nil:
		return router.Errorf(router.NotFound, "no such player is connected; get_live_state lists those who are")
	case request.Action == "kick":
		return p.kick(cmp.Or(request.Reason, "Kicked by an admin"))
	case state.FromStatus:
		return router.Errorf(router.PreconditionFailed, "%s needs the bridge plugin, which does not answer; see bridge_status", request.Action)
	}
	p.silence(request.Action)
	return nil
}

func (p *Plan) kick(reason string) error {
	quoted, err := quote("reason", reason)
	p.Line = fmt.Sprintf("kickid %d %s", p.Player.UserID, quoted)
	p.verify = func(ctx context.Context, _ string) (string, error) { return p.awaitDeparture(ctx) }
	return err
}

func (p *Plan) ban(request Request) error {
	if request.Minutes == nil {
		return router.Errorf(router.BadRequest, "minutes: is required for ban; 0 is for good")
	}
	steamID := request.SteamID
	if p.Player != nil {
		var err error
		if steamID, err = normalSteamID(p.Player.SteamID); err != nil {
			return router.Errorf(router.PreconditionFailed, "that player has no confirmed SteamID to ban, as a bot has none; kick them instead")
		}
		if err := p.kick(cmp.Or(request.Reason, "Banned by an admin")); err != nil {
			return err
		}
	}

	ban := fmt.Sprintf("banid %d %s", *request.Minutes, steamID)
	if *request.Minutes == 0 {
		ban += "; writeid"
	}
	p.Line = strings.TrimSuffix(ban+"; "+p.Line, "; ")
	p.verify = func(ctx context.Context, _ string) (string, error) {
		switch banned, err := p.isBanned(ctx, steamID); {
		case err != nil:
			return "", unread(err)
		case !banned:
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
	switch banned, err := p.isBanned(ctx, steamID); {
	case err != nil:
		return err
	case !banned:
		return router.Errorf(router.NotFound, "%s is not on the server's ban list", steamID)
	}
	p.Line = fmt.Sprintf("removeid %s; writeid", steamID)
	p.verify = func(ctx context.Context, _ string) (string, error) {
		switch banned, err := p.isBanned(ctx, steamID); {
		case err != nil:
			return "", unread(err)
		case banned:
			return "the server's ban list still has " + steamID, nil
		}
		return "", nil
	}
	return nil
}

// silence plans mute, gag and their opposites, which are SourceMod's and not the engine's.
func (p *Plan) silence(action string) {
	p.Line = fmt.Sprintf("sm_%s #%d", action, p.Player.UserID)
	kind, lifts := strings.CutPrefix(action, "un")
	p.verify = func(ctx context.Context, output string) (string, error) {
		if printedLine(output, `Unknown command "sm_`+action) {
			return action + " needs SourceMod's basecomm.smx, which is not running", nil
		}
		return p.await(ctx, playerWait, "the player's state has not changed", func(state plugin.State) bool {
			player := findPlayer(state, p.isTarget)
			return player != nil && lifts != (kind == "mute" && player.Muted || kind == "gag" && player.Gagged)
		})
	}
}

func (p *Plan) awaitDeparture(ctx context.Context) (string, error) {
	if p.Player == nil {
		return "", nil
	}
	return p.await(ctx, playerWait, "the player is still connected", func(state plugin.State) bool {
		return findPlayer(state, p.isTarget) == nil
	})
}

func (p *Plan) isTarget(player plugin.Player) bool { return player.UserID == p.Player.UserID }

func (p *Plan) isBanned(ctx context.Context, steamID string) (bool, error) {
	list, err := p.game.Link.Console(ctx, "listid")
	if err != nil {
		return false, err
	}
	for line := range strings.Lines(list.Text) {
		// An entry starts with its number, and a log line that strays into the reply does not.
		if line = strings.TrimSpace(line); line != "" && '0' <= line[0] && line[0] <= '9' && mentions(line, steamID) {
			return true, nil
		}
	}
	if list.Truncated {
		return false, router.Errorf(router.PreconditionFailed, "the ban list is too long to read over the socket; use rcon_exec")
	}
	return false, nil
}
