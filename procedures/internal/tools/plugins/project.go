package plugins

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/project"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

type projectFileInput struct {
	game.Target
	Path string `json:"path" validate:"required,max=4096" jsonschema_description:"A source, or a file that its project installs."`
}

type RelatedSources struct {
	Sources []string `json:"sources"`
}

// PluginsOf names the sources to apply after an edit of a file.
func (t Tools) PluginsOf(ctx context.Context, in projectFileInput) (RelatedSources, error) {
	return t.related(ctx, in, (*project.Survey).PluginsOf)
}

// TestsOf names the test files to run after an edit of a file.
func (t Tools) TestsOf(ctx context.Context, in projectFileInput) (RelatedSources, error) {
	return t.related(ctx, in, (*project.Survey).TestsOf)
}

func (t Tools) related(ctx context.Context, in projectFileInput, find func(*project.Survey, context.Context, workspace.Path) ([]workspace.Path, error)) (out RelatedSources, err error) {
	ctx = gamefs.Remembering(ctx)
	file, err := t.files.Resolve(ctx, workspace.Scripting, in.Path)
	if err != nil {
		return out, err
	}
	sources, err := find(project.NewSurvey(t.files), ctx, file)
	for _, source := range sources {
		out.Sources = append(out.Sources, source.Abs)
	}
	return out, err
}
