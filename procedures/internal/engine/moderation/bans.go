package moderation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cvar"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// DefaultBanReason is what a player is told if the moderator gives no reason.
const DefaultBanReason = "Banned by an admin"

// forgetsBans reports whether a restart loses the permanent bans, because no file
// that the game runs as it starts has `exec banned_user.cfg`.
func (g Game) forgetsBans(ctx context.Context) (bool, error) {
	serverCfg, err := cvar.Read(ctx, g.Link, "servercfgfile")
	if err != nil && router.AsError(err).Code != router.NotFound {
		return false, err
	}
	restored, err := g.ExecsAtStart(ctx, BanFile, serverCfg.Value)
	return err == nil && !restored, err
}

// restartWarning says if a permanent ban may not outlast a restart.
func (g Game) restartWarning(ctx context.Context) string {
	const remedy = "add the line `exec " + BanFile + "` to the server's cfg file"
	switch forgets, err := g.forgetsBans(ctx); {
	case err != nil: // its text may hold paths, which a moderator is not shown
		return "A restart forgets this ban unless a cfg file reads the ban list, and the cfg files could not be checked. If none does, " + remedy + "."
	case forgets:
		return "A restart forgets this ban, because no cfg file that the game runs as it starts reads the ban list. To keep it, " + remedy + "."
	}
	return ""
}

// ban bans the plan's account. spelt is its id in the form that this game reads.
func (p *Plan) ban(ctx context.Context, request Request, spelt string) error {
	if request.Minutes == nil {
		return router.Errorf(router.BadRequest, "minutes: is required for ban; 0 is for good")
	}
	if p.Account == 0 {
		return router.Errorf(router.PreconditionFailed, "that player has no confirmed SteamID to ban, as a bot has none; kick them instead")
	}
	reason, err := quote("reason", cmp.Or(strings.TrimSpace(request.Reason), DefaultBanReason))
	if err != nil {
		return err
	}
	sourceBans, err := p.findSourceBans(ctx)
	if err != nil {
		return err
	}
	if sourceBans.Running {
		p.Keeper = BySourceBans
		return p.banThroughSourceBans(ctx, sourceBans, *request.Minutes, reason)
	}
	if p.Keeper = ByEngine; sourceBans.File != "" {
		p.warning = "SourceBans++ is installed but does not run, so this ban is on the engine's list alone."
	}
	if p.Player != nil {
		spelt = p.Player.SteamID
		if err := p.kick(cmp.Or(request.Reason, DefaultBanReason)); err != nil {
			return err
		}
	}

	list, err := ReadIDBans(ctx, p.game.Link)
	if err != nil {
		return err
	}
	ban, saved := fmt.Sprintf("banid %d %s", *request.Minutes, spelt), p.game.SavedBans(ctx)
	if p.bansForGood = *request.Minutes == 0; p.bansForGood {
		ban += p.saving(list, saved, spelt)
	} else if earlier, found := list.find(p.Account); found && earlier.Minutes == 0 || slices.Contains(saved, p.Account) {
		ban += p.saving(list, saved, "") // else the file would make it permanent again
	}
	p.Line = strings.TrimSuffix(ban+"; "+p.Line, "; ")
	p.verify = func(ctx context.Context, _ string) (string, error) {
		switch listed, err := p.findBan(ctx); {
		case err != nil:
			return "", unread(err)
		case listed == "":
			return "the server's ban list does not have " + spelt, nil
		}
		return p.awaitDeparture(ctx)
	}
	return nil
}

func (p *Plan) unban(ctx context.Context, given string) (err error) {
	if given == "" {
		return router.Errorf(router.BadRequest, "steamid: is required for unban")
	}
	if p.Account, err = parseTarget(given); err != nil {
		return err
	}
	list, err := ReadIDBans(ctx, p.game.Link)
	ban, listed := list.find(p.Account)
	if listed {
		p.Keeper, p.Line, p.verify = ByEngine, "removeid "+ban.Target+p.saving(list, p.game.SavedBans(ctx), ""), p.verifyRemoval
	} else if err = cmp.Or(err, list.Doubt); err != nil {
		return err
	}
	sourceBans, err := p.findSourceBans(ctx)
	if err != nil {
		return err
	}
	if sourceBans.Running {
		if w := p.newWitness(ctx, sourceBans); len(w.before) > 0 || w.unreadable != nil {
			p.Keeper = BySourceBans
			w.unbanThroughSourceBans()
		} else if !listed {
			return router.Errorf(router.NotFound, "%s is banned neither in SourceBans++ nor on the server's ban list", p.Account)
		}
	} else if sourceBans.File != "" {
		p.warning = "SourceBans++ is installed but does not run, so any ban in its database stands."
	}
	if p.Line == "" {
		return router.Errorf(router.NotFound, "%s is not on the server's ban list; a ban that another plugin keeps must be lifted there", p.Account)
	}
	return nil
}

func (p *Plan) verifyRemoval(ctx context.Context, _ string) (string, error) {
	switch listed, err := p.findBan(ctx); {
	case err != nil:
		return "", unread(err)
	case listed != "":
		return "the server's ban list still has " + listed, nil
	}
	return "", nil
}

func (p *Plan) findSourceBans(ctx context.Context) (SourceBans, error) {
	found, err := FindSourceBans(ctx, p.game.Link)
	if err != nil {
		return found, router.Errorf(router.ServiceUnavailable, "nothing was sent, because the server does not say whether SourceBans++ keeps its bans: %w", err)
	}
	return found, nil
}

// findBan returns the plan's account as the server's ban list spells it, or "" if it is not there.
func (p *Plan) findBan(ctx context.Context) (string, error) {
	list, err := ReadIDBans(ctx, p.game.Link)
	if ban, found := list.find(p.Account); found {
		return ban.Target, nil
	}
	return "", cmp.Or(err, list.Doubt)
}
