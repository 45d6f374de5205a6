package moderation

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (p *Plan) onPlayer(ctx context.Context, request Request) (err error) {
	if (request.UserID == 0) == (request.SteamID == "") {
		return router.Errorf(router.BadRequest, "userid, steamid: %s needs exactly one of them", request.Action)
	}
	if request.SteamID != "" {
		if p.Account, err = parseTarget(request.SteamID); err != nil {
			return err
		}
	}
	state, err := p.game.Link.State(ctx)
	if err != nil {
		return err
	}
	if state.Doubt != "" {
		return router.Errorf(router.PreconditionFailed, "nothing was sent, because %s", state.Doubt)
	}
	p.Player = findPlayer(state, func(player plugin.Player) bool {
		return player.UserID == request.UserID || isAccount(player.SteamID, p.Account)
	})
	if p.Player != nil {
		p.Account, _ = steamid.Parse(p.Player.SteamID) // a bot has none
	}

	switch {
	case request.Action == "ban" && (p.Player != nil || request.SteamID != ""):
		return p.ban(ctx, request, asTheGameSpells(p.Account, state))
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
