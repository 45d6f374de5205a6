// Package maps has the tool that shows a server's maps and its map cycle.
package maps

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/gamemaps"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Tools are the handlers, with the parts of one game server that they use.
type Tools struct{ game gamemaps.Game }

// New returns the tools of one server.
func New(s *game.Server) Tools { return Tools{s.Maps()} }

const ListDoc = "List the installed maps and the map cycle, with the entries that name no map. Works with the game down." + brief.Advice

type listInput struct {
	game.Target
	brief.Option
}

type List struct {
	Current   string           `json:"current,omitempty" jsonschema_description:"The map being played."`
	Missing   []string         `json:"missing,omitempty" jsonschema_description:"The entries of the cycle that name no installed map."`
	Unread    []string         `json:"unread,omitempty" jsonschema_description:"What could not be read, so that the rest may lack something."`
	Notes     []string         `json:"notes,omitempty"`
	CycleFile string           `json:"cycleFile,omitempty" jsonschema_description:"From the game's folder."`
	CyclePath string           `json:"cyclePath,omitempty" jsonschema_description:"For admins, if edit_file can change it."`
	Cycle     []gamemaps.Entry `json:"cycle,omitzero" jsonschema_description:"Absent if there is no file, or it could not be read."`
	Maps      []string         `json:"maps"`
	brief.Result
}

func (t Tools) List(ctx context.Context, _ listInput) (List, error) {
	found := make(chan gamemaps.Installed)
	go func() { found <- t.game.Installed(ctx) }()
	playing, silent := t.game.Playing(ctx)
	cycle := t.game.Cycle(ctx, playing.CycleFile)
	installed := <-found
	installed.Check(cycle.Entries)

	out := List{Current: playing.Map, Notes: cycle.Notes, CycleFile: cycle.File, Cycle: cycle.Entries, Maps: installed.Names()}
	for _, entry := range cycle.Entries {
		if entry.Status == gamemaps.Missing && !slices.Contains(out.Missing, entry.Map) {
			out.Missing = append(out.Missing, entry.Map)
		}
	}
	if cycle.Entries != nil && !cycle.Path.ReadOnly() && access.CallerIs(ctx, access.Admin) {
		out.CyclePath = cycle.Path.Abs
	}
	gaps := slices.Concat(installed.Gaps, cycle.Gaps)
	if len(out.Maps) == 0 && out.Cycle == nil && installed.Gaps != nil {
		return List{}, router.Errorf(router.ServiceUnavailable, "neither the files nor the game tell which maps there are: %w", errors.Join(explain(ctx, installed.Gaps)...))
	}
	if silent != nil {
		gaps = append(gaps, gamemaps.Gap{Place: "the current map", Cause: errors.New("the game does not answer; bridge_status says why")})
	}
	var unread workspace.Gaps
	unread.Add(explain(ctx, gaps)...)
	out.Unread = unread.Named()
	return out, ctx.Err()
}

// explain keeps the causes for admins, since they name paths and hosts.
func explain(ctx context.Context, gaps []gamemaps.Gap) (told []error) {
	for _, gap := range gaps {
		if access.CallerIs(ctx, access.Admin) {
			told = append(told, fmt.Errorf("%s could not be read: %s", gap.Place, gap.Cause.Error()))
		} else {
			told = append(told, errors.New(gap.Place+" could not be read"))
		}
	}
	return told
}
