package observe

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// maxBuilds is how many of the latest changes to a plugin's file are looked at.
const maxBuilds = 100

// builds tells from the file history which build of a plugin an error came from.
// A file's time could not: a rollback or an undo writes the same build again.
// It remembers what it has read, so make one for each call.
type builds struct {
	files   *workspace.Workspace
	history *history.Log
	plugins map[string]*pluginBuilds
}

type pluginBuilds struct {
	file    workspace.Path
	changes []history.Entry // newest first
	differs map[int64]bool  // by change: the build before it is not the present one
}

func (t Tools) newBuilds() builds {
	return builds{files: t.files, history: t.history, plugins: map[string]*pluginBuilds{}}
}

// replaced reports whether the plugin is known to be another build now than at the group's latest repeat.
func (b builds) replaced(ctx context.Context, group errorlog.Group) bool {
	latest := group.LastAt.Add(time.Second) // the log has whole seconds
	if group.ReceivedAt.Before(latest) {
		latest = group.ReceivedAt
	}
	p := b.of(ctx, group.Plugin)
	for _, change := range slices.Backward(p.changes) {
		if change.At.After(latest) {
			if _, known := p.differs[change.ID]; !known {
				p.differs[change.ID] = b.differedBefore(ctx, p.file, change.ID)
			}
			return p.differs[change.ID]
		}
	}
	return false
}

// of returns a plugin's changes, or none if they cannot be read.
func (b builds) of(ctx context.Context, name string) *pluginBuilds {
	if p := b.plugins[name]; p != nil {
		return p
	}
	p := &pluginBuilds{differs: map[int64]bool{}}
	if file, err := b.files.At(ctx, workspace.Plugins, name); err == nil {
		filter := history.Filter{Paths: []string{file.Abs}, Limit: maxBuilds}
		p.file = file
		p.changes, _, _ = b.history.List(ctx, filter, func(string, string) bool { return false })
	}
	b.plugins[name] = p
	return p
}

func (b builds) differedBefore(ctx context.Context, file workspace.Path, change int64) bool {
	present, err := file.Read(ctx)
	changed, _ := b.history.Files(ctx, change)
	return err == nil && slices.ContainsFunc(changed, func(f history.File) bool {
		return f.Path == file.Abs && len(f.Before) > 0 && !bytes.Equal(f.Before, present)
	})
}
