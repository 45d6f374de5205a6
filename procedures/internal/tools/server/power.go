package server

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const PowerDoc = "Start, stop or restart the game with the command that the config gives for it, and wait up to 4 minutes until the game is really up or down."

const (
	powerTime     = 4 * time.Minute
	powerInterval = 500 * time.Millisecond
)

type powerInput struct {
	game.Target
	Action string `json:"action" validate:"required,oneof=start stop restart"`
	gate.Confirmation
}

type Powered struct {
	OK     bool      `json:"ok"`
	Error  string    `json:"error,omitempty"`
	State  gameState `json:"state,omitempty" jsonschema_description:"up, down, or silent if it may be running but does not answer."`
	Note   string    `json:"note,omitempty"`
	Output string    `json:"output,omitempty" jsonschema_description:"The end of what the command printed."`
	gate.Preview
}

type gameState string

const (
	stateUp     gameState = "up"
	stateDown   gameState = "down"
	stateSilent gameState = "silent"
)

var powerEffects = map[string]string{
	"start": "starts the game server", "stop": "stops the game server and drops every player", "restart": "restarts the game server and drops every player",
}

func (t Tools) Power(ctx context.Context, in powerInput) (Powered, error) {
	command := t.commands[in.Action]
	if len(command) == 0 {
		return Powered{}, router.Errorf(router.PreconditionFailed,
			`the config has no commands.%s for this server: set it to an argument list, such as ["/home/tf2/tf2server", %[1]q]`, in.Action)
	}
	if held, needed := in.HoldFor(ctx, gate.Finding{Command: in.Action, Reason: powerEffects[in.Action]}, "commands."+in.Action); needed {
		return Powered{Preview: held}, nil
	}
	if !t.powerTurn.TryAcquire(1) {
		return Powered{}, router.Errorf(router.Conflict, "another server_power call for this server is still running")
	}
	defer t.powerTurn.Release(1)

	goal, before := stateUp, t.state(ctx)
	if in.Action == "start" && before == stateUp {
		return Powered{OK: true, State: stateUp, Note: "It was up already, so nothing was run."}, nil
	}
	// A stop is run even if the game is down, as its supervisor may be about to start it again.
	if in.Action == "stop" {
		goal = stateDown
	}
	sameRun := func(context.Context) (bool, error) { return false, nil }
	if in.Action == "restart" && before == stateUp {
		if marked, err := t.link.MarkRun(ctx); err == nil {
			sameRun = marked
		}
	}
	running, err := startCommand(command, t.commandDir)
	if err != nil {
		return Powered{}, router.Errorf(router.PreconditionFailed, "commands.%s cannot be run: %w", in.Action, err)
	}
	result, err := t.awaitPower(ctx, running, goal, sameRun)
	if result.OK && goal == stateDown && before == stateDown {
		result.Note = "Nothing answered before the command either. If the game was running, rcon.host or rcon.port is wrong, and its state is not known."
	}
	result.Output = t.screen.Mask.Text(running.output())
	return result, err
}

// awaitPower waits for the command to end and then for the game. A command that
// is still running is left alone, since to end it could end the game.
func (t Tools) awaitPower(ctx context.Context, running *command, goal gameState, sameRun func(context.Context) (bool, error)) (Powered, error) {
	began := time.Now()
	for {
		ended, failure := running.status()
		state, waitingFor := t.state(ctx), "the command to end"
		switch {
		case failure != nil:
			return Powered{State: state, Error: fmt.Sprintf("the command failed (%v); see output", failure)}, nil
		case !ended:
		case state != goal:
			waitingFor = "the game to be " + string(goal)
		default:
			if same, err := sameRun(ctx); !same && err == nil {
				return Powered{OK: true, State: state}, nil
			}
			waitingFor = "the game to go down"
		}
		if time.Since(began) > powerTime {
			return Powered{State: state, Error: fmt.Sprintf("gave up after %v of waiting for %s; see output and bridge_status", powerTime, waitingFor)}, nil
		}
		router.ReportProgress(ctx, router.Progress{Done: time.Since(began).Seconds(), Message: fmt.Sprintf("waiting for %s (%.0f s)", waitingFor, time.Since(began).Seconds())})
		select {
		case <-ctx.Done():
			return Powered{}, ctx.Err()
		case <-time.After(powerInterval):
		}
	}
}

// state takes a game for down only when nothing listens for it. One that is frozen or loading is silent.
func (t Tools) state(ctx context.Context) gameState {
	status := t.link.Status(ctx)
	has := func(code string) bool {
		return slices.ContainsFunc(status.Problems, func(p plugin.Problem) bool { return p.Code == code })
	}
	switch {
	case status.Via != plugin.ViaNone:
		return stateUp
	case !status.Socket && (has("rcon_refused") || has("no_carrier")) && t.canSeeGame(ctx):
		return stateDown
	}
	return stateSilent
}

// canSeeGame is false if it is the tunnel to the game that is down.
func (t Tools) canSeeGame(ctx context.Context) bool {
	if t.tunnel == nil {
		return true
	}
	_, err := t.tunnel.Home(ctx)
	return err == nil
}
