package server

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/frames"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const StatusDoc = "Check the link to the game server. Call it first, and whenever another tool cannot reach the game. " +
	"It never fails: problems lists what is wrong, gravest first, each with its remedy. " +
	"With carrier rcon and responsive false, the console and plugin tools work but events and live details do not."

type bridgeStatusInput struct {
	game.Target
	RetryPassword bool `json:"retryPassword,omitempty" jsonschema_description:"Try a refused RCON password once more (admins only). Only when the user asks: the server bans an address that keeps trying."`
}

type BridgeStatus struct {
	Connected   bool             `json:"connected" jsonschema_description:"The game is reached, by the socket or by RCON."`
	Responsive  bool             `json:"responsive" jsonschema_description:"The bridge plugin answered a ping."`
	Carrier     plugin.Carrier   `json:"carrier" jsonschema_description:"What calls travel by: bridge (the socket), rcon or none."`
	RoundTripMs float64          `json:"roundTripMs,omitempty"`
	Hibernating bool             `json:"hibernating"`
	NoFrames    bool             `json:"noFrames,omitempty" jsonschema_description:"The game runs no frames, so no timer fires."`
	Versions    versions         `json:"versions"`
	Ping        router.JSON      `json:"ping,omitempty" jsonschema_description:"The plugin's answer."`
	Error       string           `json:"error,omitempty" jsonschema_description:"Why the plugin does not answer, and what to do."`
	Problems    []plugin.Problem `json:"problems"`

	LastHeardAt   time.Time     `json:"lastHeardAt,omitzero" jsonschema_description:"When the game last answered."`
	UptimeSeconds int64         `json:"uptimeSeconds,omitempty" jsonschema_description:"The game's."`
	Frames        *frames.Times `json:"frames,omitempty" jsonschema_description:"Frame times of the last 5 minutes. A healthy frame takes one tick: 15 ms in TF2."`
}

type versions struct {
	SourceModMCP string `json:"sourcemodMcp"`
	Plugin       string `json:"plugin,omitempty"`
	Protocol     int    `json:"protocol,omitempty"`
	SourceMod    string `json:"sourcemod,omitempty"`
}

func (t Tools) Status(ctx context.Context, in bridgeStatusInput) (BridgeStatus, error) {
	var notRetried error
	if in.RetryPassword && access.CallerIs(ctx, access.Admin) {
		notRetried = t.link.RetryPassword()
	} else if in.RetryPassword {
		notRetried = errors.New("the RCON password was not tried again, because retryPassword needs the admin role")
	}
	link := t.link.Status(ctx)
	status := BridgeStatus{
		Connected:   link.Socket || link.RCON,
		Responsive:  link.Responsive,
		Carrier:     link.Via,
		RoundTripMs: float64(link.RoundTrip.Microseconds()) / 1000,
		Hibernating: link.Hibernating,
		NoFrames:    link.NoFrames,
		Versions:    versions{t.version, link.PluginVersion, link.Protocol, link.SourceModVersion},
		Ping:        router.JSON(link.Ping),
		Problems:    link.Problems,
		LastHeardAt: t.lastHeard(ctx).UTC().Truncate(time.Second),
	}
	if link.Responsive && !link.Older {
		t.addFrames(ctx, &status)
	}
	if status.Connected {
		status.Problems = append(status.Problems, t.handles.Problems(ctx)...)
	}
	switch {
	case notRetried != nil && slices.ContainsFunc(link.Problems, isRefusedPassword):
		status.Error = notRetried.Error()
	case !link.Responsive && len(link.Problems) > 0:
		status.Error = link.Problems[0].Message + ". " + link.Problems[0].Remedy
	}
	return status, nil
}

// lastHeard outlasts our restart, which the link's memory does not.
func (t Tools) lastHeard(ctx context.Context) time.Time {
	if at := t.link.LastHeard(); !at.IsZero() {
		return at
	}
	return t.incidents.SeenAt(ctx)
}

func (t Tools) addFrames(ctx context.Context, status *BridgeStatus) {
	reading, ok := frames.Read(ctx, t.link)
	if !ok {
		return
	}
	status.UptimeSeconds = reading.UptimeSeconds
	if reading.Recent.Count > 0 {
		status.Frames = &reading.Recent
	}
	if problem, found := reading.Problem(); found {
		status.Problems = append(status.Problems, problem)
	}
}

func isRefusedPassword(p plugin.Problem) bool { return p.Code == "rcon_password" }
