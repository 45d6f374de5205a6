package observe

import (
	"cmp"
	"context"
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/scratch"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/handles"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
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
	dump, err := t.dumpHandles(ctx)
	if err != nil {
		return out, err
	}
	rows, now := handles.Parse(dump), time.Now()
	if len(rows) == 0 { // SourceMod always holds some of its own
		return out, router.Errorf(router.PreconditionFailed, "SourceMod's dump of handles is empty, or in a form that this version cannot read; check that the game's disk has room")
	}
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

// dumpHandles has SourceMod write to the plugins folder, where a sweep finds a dump that we could not remove.
func (t Tools) dumpHandles(ctx context.Context) (string, error) {
	dump, err := t.files.At(ctx, workspace.Plugins, plugin.ScratchPrefix+rand.Text()[:8]+scratch.DumpExtension)
	if err != nil {
		return "", err
	}
	fromGame, err := filepath.Rel(t.paths.GameRoot, dump.Abs)
	if err != nil {
		return "", router.Errorf(router.PreconditionFailed, "SourceMod writes its handles under the game folder: set paths.gameRoot in the config")
	}
	argument, err := plugin.Quote(filepath.ToSlash(fromGame))
	if err != nil {
		return "", err
	}
	defer func() { _ = dump.Fleeting().Remove(context.WithoutCancel(ctx)) }() // else a sweep does
	printed, err := t.link.Console(ctx, "sm_dump_handles "+argument)
	if err != nil {
		return "", err
	}
	if strings.Contains(printed.Text, `Unknown command "sm_dump_handles"`) {
		return "", router.Errorf(router.PreconditionFailed, "there are no handles to count: this game is simulated, or SourceMod is not loaded")
	}
	if !dump.Exists(ctx) {
		return "", router.Errorf(router.PreconditionFailed, "SourceMod wrote no dump: check that paths.gameRoot is the running game's folder, and that the game may write to %s. The server said: %s",
			t.paths.Plugins, cmp.Or(strings.TrimSpace(printed.Text), "nothing"))
	}
	content, err := dump.Read(ctx)
	return string(content), err
}
