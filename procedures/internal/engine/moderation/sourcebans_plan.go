package moderation

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/countdown"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	// SourceBans++ answers a command at once only to refuse it. Otherwise it asks its database, and acts some frames later.
	databaseWait = 10 * time.Second
	refusalWait  = time.Second
	// Each look at the database is a new connection to it.
	databaseInterval = 400 * time.Millisecond

	// mostBansOfOne is more bans than one account has in force.
	mostBansOfOne = 50
)

var (
	sourceBansReply = regexp.MustCompile(`(?m)^\x04?\[SourceBans\+\+\]\x01? *(.*?)\r?$`)
	plainWords      = regexp.MustCompile(`^[\pL\pN .,!?_-]*$`)
)

// A witness tells whether SourceBans++ has changed an account's bans since it was made.
// It asks the database, or where that cannot be read the log, which SourceBans++
// writes only once the database has taken a change.
type witness struct {
	*Plan
	sourceBans SourceBans
	before     []SourceBan
	unreadable error
	logged     func(context.Context) string
}

func (p *Plan) newWitness(ctx context.Context, sourceBans SourceBans) *witness {
	w := &witness{Plan: p, sourceBans: sourceBans}
	if w.before, w.unreadable = w.bans(ctx); w.unreadable != nil {
		w.logged = p.game.FollowLog(ctx)
	}
	return w
}

func (w *witness) bans(ctx context.Context) ([]SourceBan, error) {
	return w.sourceBans.Bans(ctx, BanQuery{SteamID: w.Account, Limit: mostBansOfOne})
}

// change returns by how many the account's bans have grown. A line in the log counts as expected.
func (w *witness) change(ctx context.Context, expected int) int {
	if w.unreadable == nil {
		now, err := w.bans(ctx)
		if err != nil {
			return 0
		}
		return len(now) - len(w.before)
	}
	// The line's words are translated, so it is known by who wrote it and whom it names.
	account := `STEAM_\d` + strings.TrimPrefix(w.Account.Steam2(), "STEAM_0") + `\b|` + regexp.QuoteMeta(w.Account.String())
	line := regexp.MustCompile(`(?m)^L [^\[\n]*\[` + regexp.QuoteMeta(w.sourceBans.File) + `\] .*(` + account + `)`)
	if line.MatchString(w.logged(ctx)) {
		return expected
	}
	return 0
}

// await polls until settled reports true. If it never does, what SourceBans++ said to the command is why.
func (w *witness) await(ctx context.Context, output string, settled func() bool) (failure string, err error) {
	limit, reply := databaseWait, sourceBansReply.FindStringSubmatch(output)
	if reply != nil {
		limit = refusalWait
	}
	defer countdown.Start(ctx, limit, "waiting for SourceBans++")()
	for deadline := time.Now().Add(limit); !settled(); {
		switch late := time.Now().After(deadline) || ctx.Err() != nil; {
		case late && reply != nil:
			return "SourceBans++ refused: " + reply[1], nil
		case late && w.unreadable != nil:
			return "", unread(fmt.Errorf("SourceBans++ logged no change, as when there is none to make, and its database cannot be read: %w", w.unreadable))
		case late:
			return "", unread(errors.New("the database of SourceBans++ has not changed yet; see logs/sourcebans.log"))
		}
		select {
		case <-ctx.Done():
		case <-time.After(databaseInterval):
		}
	}
	return "", nil
}

// banThroughSourceBans takes the reason in quotes.
func (p *Plan) banThroughSourceBans(ctx context.Context, sourceBans SourceBans, minutes int, reason string) error {
	w := p.newWitness(ctx, sourceBans)
	if p.Player != nil {
		p.Line, p.verify = fmt.Sprintf("sm_ban #%d %d %s", p.Player.UserID, minutes, reason), w.verifyBanOfPlayer
		return nil
	}
	if len(w.before) > 0 {
		return router.Errorf(router.Conflict, "%s is banned in SourceBans++ already, which keeps that ban as it is; unban first to change it", p.Account)
	}
	// sm_addban stores the rest of its line as it stands, quotes and all.
	if bare := strings.Trim(reason, `"`); plainWords.MatchString(bare) {
		reason = bare
	}
	p.Line = fmt.Sprintf("sm_addban %d %s %s", minutes, p.Account.Steam2(), reason)
	p.verify = func(ctx context.Context, output string) (string, error) {
		return w.await(ctx, output, func() bool { return w.change(ctx, 1) > 0 })
	}
	return nil
}

// verifyBanOfPlayer knows that SourceBans++ kicks once its database has the ban. If that
// fails, it kicks all the same, and bans on the engine's list for a few minutes.
func (w *witness) verifyBanOfPlayer(ctx context.Context, output string) (string, error) {
	var stored, queued bool
	failure, err := w.await(ctx, output, func() bool {
		gone := w.hasLeft(ctx) // first, since all else comes before the kick
		if stored = w.change(ctx, 1) > 0; stored || !gone {
			return stored
		}
		listed, err := w.findBan(ctx)
		queued = listed != ""
		return queued || err == nil && w.unreadable != nil && !sourceBansReply.MatchString(output)
	})
	switch {
	case failure != "" || err != nil:
		return failure, err
	case queued:
		return "SourceBans++ could not write to its database. It has kicked the player and keeps them out for a few minutes, " +
			"and has queued the ban to try again; look at the list of bans later", nil
	case !stored:
		w.warning = fmt.Sprintf("SourceBans++ took the ban and the player is gone, but its database could not be checked: %s.", w.unreadable)
	}
	return w.awaitDeparture(ctx)
}

func (p *Plan) hasLeft(ctx context.Context) bool {
	state, err := p.game.Link.State(ctx)
	return err == nil && state.Doubt == "" && findPlayer(state, p.isTarget) == nil
}

// unbanThroughSourceBans goes before the plan's line, which may lift a ban of the engine's too.
func (w *witness) unbanThroughSourceBans() {
	// sm_unban tells STEAM_0 from STEAM_1, and only the database knows which it has.
	line := fmt.Sprintf("sm_unban STEAM_0%[1]s; sm_unban STEAM_1%[1]s", strings.TrimPrefix(w.Account.Steam2(), "STEAM_0"))
	if len(w.before) > 0 && isAccount(w.before[0].AuthID, w.Account) {
		line = "sm_unban " + strings.TrimSpace(w.before[0].AuthID)
	}
	verifyEngine := w.verify
	w.Line = strings.TrimSuffix(line+"; "+w.Line, "; ")
	w.verify = func(ctx context.Context, output string) (string, error) {
		var change int
		failure, err := w.await(ctx, output, func() bool {
			change = w.change(ctx, -1)
			return change < 0
		})
		switch left := len(w.before) + change; {
		case failure != "" || err != nil:
			return failure, err
		case left > 0:
			return fmt.Sprintf("SourceBans++ lifts one ban at a time, and this account has %d more; unban again", left), nil
		case w.unreadable != nil:
			w.warning = fmt.Sprintf("SourceBans++ lifted one ban. Its database could not be checked for another: %s.", w.unreadable)
		}
		if verifyEngine == nil {
			return "", nil
		}
		return verifyEngine(ctx, output)
	}
}
