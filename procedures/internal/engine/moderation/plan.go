// Package moderation turns a moderator's request into a console line that holds
// no command but the one meant, and reads its outcome back from the game.
//
// An argument that an action does not take is refused, so that nobody takes say for private or a gag
// for timed. A ban is sent with the SteamID in the form that the game shows. Only the bridge plugin
// can tell that the map which was already running has been loaded again.
package moderation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/countdown"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	// maxChatBytes is where the game cuts a chat line.
	maxChatBytes = 127

	playerWait   = 5 * time.Second
	pollInterval = 100 * time.Millisecond
)

// A Game is the server to act on.
type Game struct {
	Link *plugin.Link
	// ExecsAtStart reports whether the cfg files that the game runs by itself exec a file, given servercfgfile.
	ExecsAtStart func(ctx context.Context, file, serverCfg string) (bool, error)
	// SavedBans and EditBanFile read and change the [BanFile].
	SavedBans   func(context.Context) []steamid.ID
	EditBanFile func(ctx context.Context, edit func(text []byte) []byte) error
	// LastMapStart returns a number that rises with each map that the bridge plugin sees load.
	LastMapStart func(context.Context) (int64, error)
	// FollowLog returns a function that gives what SourceMod has logged since, as far as that can be read.
	FollowLog func(context.Context) func(context.Context) string
}

// A Plan is a request made ready to run.
type Plan struct {
	Line string
	// Player is the target, if they are connected.
	Player *plugin.Player
	// Account is the target's, if there is a target and it has one.
	Account steamid.ID
	// Keeper is where a ban goes, or is lifted.
	Keeper Keeper

	game Game
	// verify returns why the line did not have its effect, or "" if it did.
	verify func(ctx context.Context, output string) (string, error)
	// dropsRCON marks a line whose reply the game may cut off.
	dropsRCON   bool
	bansForGood bool
	editBanFile func(text []byte) []byte
	warning     string
}

// Prepare checks a request against the state of the server. It changes nothing.
func Prepare(ctx context.Context, game Game, request Request) (*Plan, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	p := &Plan{game: game}
	switch request.Action {
	case "say":
		return p, p.say(request.Message)
	case "change_map":
		return p, p.changeMap(ctx, request.Map)
	case "unban":
		return p, p.unban(ctx, request.SteamID)
	default:
		return p, p.onPlayer(ctx, request)
	}
}

// Run sends the line. failure says why it did not have its effect, and is empty if it did.
func (p *Plan) Run(ctx context.Context) (output, failure string, err error) {
	printed, err := p.game.Link.Console(ctx, p.Line)
	if err != nil && (!p.dropsRCON || !errors.Is(err, plugin.ErrOutcomeUnknown)) {
		return "", "", err
	}
	if failure, err = p.verify(ctx, printed.Text); failure == "" && err == nil {
		p.saveBanFile(ctx)
	}
	return printed.Text, failure, err
}

// Warning says, after a line has had its effect, what may undo it. It is mostly empty.
func (p *Plan) Warning(ctx context.Context) string {
	if !p.bansForGood {
		return p.warning
	}
	return strings.TrimSpace(p.warning + " " + p.game.restartWarning(ctx))
}

func (p *Plan) say(message string) error {
	if strings.TrimSpace(message) == "" || len(message) > maxChatBytes {
		return router.Errorf(router.BadRequest, "message: must be 1 to %d bytes for say, as the game cuts a longer one", maxChatBytes)
	}
	quoted, err := quote("message", message)
	p.Line = "say " + quoted
	p.verify = func(context.Context, string) (string, error) { return "", nil }
	return err
}

// await polls the game until its state is as wanted, and else returns failure.
func (p *Plan) await(ctx context.Context, limit time.Duration, failure string, wanted func(plugin.State) bool) (string, error) {
	deadline := time.Now().Add(limit)
	defer countdown.Start(ctx, limit, "waiting for the game to show the effect")()
	for {
		state, err := p.game.Link.State(ctx)
		if err == nil && state.Doubt != "" && p.Player != nil {
			err = errors.New(state.Doubt)
		}
		switch late := time.Now().After(deadline) || ctx.Err() != nil; {
		case err == nil && wanted(state):
			return "", nil
		case err == nil && late:
			return fmt.Sprintf("%s after %s", failure, limit), nil
		case late:
			return "", unread(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pollInterval):
		}
	}
}

// unread keeps an error of the read-back from passing for one of the command.
func unread(err error) error {
	return router.Errorf(router.Timeout, "outcome unknown: the command was sent, but its effect could not be read back: %w", err)
}

func quote(field, text string) (string, error) {
	quoted, err := plugin.Quote(text)
	if err != nil {
		return "", router.Errorf(router.BadRequest, "%s: %w", field, err)
	}
	return quoted, nil
}

// printedLine reports whether the game began a line so. Chat that strays into the output begins with a name.
func printedLine(output, start string) bool { return strings.Contains("\n"+output, "\n"+start) }

func findPlayer(state plugin.State, is func(plugin.Player) bool) *plugin.Player {
	if i := slices.IndexFunc(state.Players, is); i >= 0 {
		return &state.Players[i]
	}
	return nil
}
