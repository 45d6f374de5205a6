// Package moderation turns a moderator's request into a console line that holds
// no command but the one meant, and reads its outcome back from the game.
package moderation

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	// maxChatBytes is where the game cuts a chat line.
	maxChatBytes = 127

	playerWait   = 5 * time.Second
	mapWait      = 45 * time.Second
	pollInterval = 100 * time.Millisecond
)

var mapNamePattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_./+-]*$`)

// A Request is what a moderator asks for.
type Request struct {
	Action  string `json:"action" validate:"required,oneof=kick ban unban mute unmute gag ungag say change_map"`
	UserID  int    `json:"userid,omitempty" validate:"omitempty,min=1" jsonschema_description:"The player, from get_live_state."`
	SteamID string `json:"steamid,omitempty" validate:"max=32" jsonschema_description:"The player, in place of userid. For ban and unban they need not be connected."`
	Reason  string `json:"reason,omitempty" validate:"max=100" jsonschema_description:"For kick and ban: shown to the player."`
	Minutes *int   `json:"minutes,omitempty" validate:"omitempty,min=0,max=5256000" jsonschema_description:"For ban: how long; 0 is for good."`
	Message string `json:"message,omitempty" jsonschema_description:"For say: up to 127 bytes."`
	Map     string `json:"map,omitempty" validate:"max=128" jsonschema_description:"For change_map."`
}

// A Plan is a request made ready to run.
type Plan struct {
	Line string
	// Player is the target, if they are connected.
	Player *plugin.Player

	link *plugin.Link
	// verify returns why the line did not have its effect, or "" if it did.
	verify func(ctx context.Context, output string) (string, error)
	// dropsRCON marks a line whose reply the game may cut off.
	dropsRCON bool
}

// Prepare checks a request against who is on the server. It changes nothing.
func Prepare(ctx context.Context, link *plugin.Link, request Request) (*Plan, error) {
	p := &Plan{link: link}
	switch request.Action {
	case "say":
		return p, p.say(request.Message)
	case "change_map":
		return p, p.changeMap(request.Map)
	default:
		return p, p.onPlayer(ctx, request)
	}
}

// Run sends the line. failure says why it did not have its effect, and is empty if it did.
func (p *Plan) Run(ctx context.Context) (output, failure string, err error) {
	printed, err := p.link.Console(ctx, p.Line)
	if err != nil && (!p.dropsRCON || !errors.Is(err, plugin.ErrOutcomeUnknown)) {
		return "", "", err
	}
	failure, err = p.verify(ctx, printed.Text)
	return printed.Text, failure, err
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

func (p *Plan) changeMap(name string) error {
	if !mapNamePattern.MatchString(name) || strings.Contains(name, "..") || strings.Contains(name, "//") {
		return router.Errorf(router.BadRequest, "map: must be a map's name, such as cp_badlands")
	}
	name = strings.TrimSuffix(name, ".bsp")
	p.Line, p.dropsRCON = "changelevel "+name, true
	p.verify = func(ctx context.Context, output string) (string, error) {
		if strings.Contains(output, "changelevel failed") {
			return fmt.Sprintf("the server could not load the map %s", name), nil
		}
		// The game completes a partial name, and a workshop map's id.
		wanted := strings.ToLower(strings.TrimPrefix(name, "workshop/"))
		return p.await(ctx, mapWait, "the server is not on that map", func(state plugin.State) bool {
			return strings.Contains(strings.ToLower(state.Map), wanted)
		})
	}
	return nil
}

// await polls the game until its state is as wanted, and else returns failure.
func (p *Plan) await(ctx context.Context, limit time.Duration, failure string, wanted func(plugin.State) bool) (string, error) {
	deadline := time.Now().Add(limit)
	for {
		state, err := p.link.State(ctx)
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

func findPlayer(state plugin.State, is func(plugin.Player) bool) *plugin.Player {
	if i := slices.IndexFunc(state.Players, is); i >= 0 {
		return &state.Players[i]
	}
	return nil
}
