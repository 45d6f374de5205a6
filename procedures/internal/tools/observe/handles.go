package observe

import (
	"context"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/handles"
)

const HandlesDoc = "Count SourceMod's open handles by plugin and type, most first. To find a leak, call it, let the game run or trigger the suspect code, " +
	"then call it again with since set to the first snapshot: the rows are then the changes, with the largest growth first." + brief.Advice

type getHandlesInput struct {
	game.Target
	Since  string `json:"since,omitempty" validate:"max=32" jsonschema_description:"The snapshot of an earlier call; or an age such as 10m, 2h or 3d, for the first snapshot since then."`
	Plugin string `json:"plugin,omitempty" jsonschema_description:"Only this plugin's rows."`
	Limit  int    `json:"limit,omitempty" default:"50" validate:"min=1,max=500" jsonschema_description:"The most rows to return."`
	brief.Option
}

type HandleReport struct {
	Snapshot string          `json:"snapshot" jsonschema_description:"The id to pass as since."`
	Total    int             `json:"total" jsonschema_description:"All handles on the server."`
	Seconds  float64         `json:"seconds,omitempty" jsonschema_description:"The time since the earlier snapshot."`
	Handles  []handles.Count `json:"handles"`
	More     bool            `json:"more,omitempty"`
	Note     string          `json:"note,omitempty"`
	brief.Result
}

func (t Tools) Handles(ctx context.Context, in getHandlesInput) (out HandleReport, err error) {
	name, err := parsePlugin(in.Plugin)
	if err != nil {
		return out, err
	}
	var before handles.Snapshot
	if in.Since != "" {
		if before, err = t.snapshots.Find(ctx, in.Since); err != nil {
			return out, err
		}
	}
	rows, err := t.sampler.Count(ctx)
	if err != nil {
		return out, err
	}
	now := time.Now()
	if out.Snapshot, err = t.snapshots.Save(ctx, handles.Snapshot{At: now, Counts: rows}); err != nil {
		return out, err
	}
	isOwner := false
	for _, row := range rows {
		out.Total, isOwner = out.Total+row.Count, isOwner || name.Matches(ownerOf(row))
	}
	if in.Since != "" {
		rows, out.Seconds = handles.Changes(before.Counts, rows), now.Sub(before.At).Round(time.Millisecond).Seconds()
	}
	rows, err = t.ownedBy(ctx, name, rows)
	if len(rows) == 0 && name != "" && !isOwner && err == nil {
		out.Note = t.pluginNote(ctx, name, nil)
	}
	shown := min(len(rows), in.Limit)
	out.Handles, out.More = rows[:shown], shown < len(rows)
	return out, err
}

// ownerOf spells any owner as a plugin, so that an extension, or a part of SourceMod, can be asked for too.
func ownerOf(row handles.Count) string {
	name, _ := plugin.ParseName(row.Plugin)
	return string(name)
}

// ownedBy returns the rows that may be the named plugin's, or all for no name, with their owners in full.
func (t Tools) ownedBy(ctx context.Context, name plugin.Name, rows []handles.Count) ([]handles.Count, error) {
	plugins, err := t.link.Plugins(ctx)
	var files, named []string
	for _, p := range plugins {
		if files = append(files, p.File); name.Matches(p.File) {
			named = append(named, p.File)
		}
	}
	rows = slices.DeleteFunc(rows, func(row handles.Count) bool {
		return name != "" && !name.Matches(ownerOf(row)) && !slices.ContainsFunc(named, row.MayBelongTo)
	})
	handles.CompleteNames(rows, files)
	return rows, err
}
