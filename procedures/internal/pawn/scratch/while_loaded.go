package scratch

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// WhileLoaded loads a compiled plugin, calls use with the outcome of that, and gets rid of the
// plugin. It fails too if that last step does, which the reaper then finishes. The plugin's name
// starts with prefix, which must start with [plugin.ScratchPrefix].
func (s *Scripts) WhileLoaded(ctx context.Context, prefix string, build []byte, use func(load plugin.PluginChange) error) error {
	info, err := s.begin(ctx, prefix, "")
	if err != nil {
		return err
	}
	path, err := s.Files.At(ctx, workspace.Plugins, info.File)
	if err == nil {
		err = path.Fleeting().Write(ctx, build)
	}
	var load plugin.PluginChange
	if err == nil {
		load, err = s.Link.Load(ctx, info.File)
	}
	if err == nil {
		err = use(load)
	}
	if err != nil {
		s.abandon(ctx, info.File, load.Loaded, err)
		return err
	}
	return s.dispose(ctx, info.File, load.Loaded)
}
