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
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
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
	brief.Result
}

func (t Tools) Handles(ctx context.Context, in getHandlesInput) (out HandleReport, err error) {
	var before handles.Snapshot
	if in.Since != "" {
		if before, err = t.snapshots.Find(in.Since); err != nil {
			return out, err
		}
	}
	dump, err := t.dumpHandles(ctx)
	if err != nil {
		return out, err
	}
	rows, now := handles.Parse(dump), time.Now()
	if out.Snapshot, err = t.snapshots.Save(handles.Snapshot{At: now, Counts: rows}); err != nil {
		return out, err
	}
	for _, row := range rows {
		out.Total += row.Count
	}
	if in.Since != "" {
		rows, out.Seconds = handles.Changes(before.Counts, rows), now.Sub(before.At).Round(time.Millisecond).Seconds()
	}
	rows, err = t.ownedBy(ctx, in.Plugin, rows)
	shown := min(len(rows), in.Limit)
	out.Handles, out.More = rows[:shown], shown < len(rows)
	return out, err
}

// ownedBy returns the rows that may be the named plugin's, or all for no name, with their owners in full.
func (t Tools) ownedBy(ctx context.Context, name string, rows []handles.Count) ([]handles.Count, error) {
	plugins, err := t.link.Plugins(ctx)
	var files, named []string
	for _, p := range plugins {
		if files = append(files, p.File); errorlog.SamePlugin(p.File, name) {
			named = append(named, p.File)
		}
	}
	rows = slices.DeleteFunc(rows, func(row handles.Count) bool {
		return name != "" && !errorlog.SamePlugin(row.Plugin, name) && !slices.ContainsFunc(named, row.MayBelongTo)
	})
	handles.CompleteNames(rows, files)
	return rows, err
}

// dumpHandles has SourceMod write to the plugins folder, where a sweep finds a dump that we could not remove.
func (t Tools) dumpHandles(ctx context.Context) (string, error) {
	dump, err := t.files.Resolve(workspace.Plugins, workspace.ScratchPrefix+rand.Text()[:8]+scratch.DumpExtension)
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
	defer func() { _ = dump.Remove(ctx) }() // else a sweep does
	printed, err := t.link.Console(ctx, "sm_dump_handles "+argument)
	if err != nil {
		return "", err
	}
	if strings.Contains(printed.Text, `Unknown command "sm_dump_handles"`) {
		return "", router.Errorf(router.PreconditionFailed, "there are no handles to count: this game is simulated, or SourceMod is not loaded")
	}
	if !dump.Exists() {
		return "", router.Errorf(router.PreconditionFailed, "SourceMod wrote no dump: check that paths.gameRoot is the running game's folder, and that the game may write to %s. The server said: %s",
			t.paths.Plugins, cmp.Or(strings.TrimSpace(printed.Text), "nothing"))
	}
	content, err := dump.Read()
	return string(content), err
}
