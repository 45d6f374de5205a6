package observe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/spelling"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	// listingTime keeps a frozen game from holding up a note.
	listingTime = 3 * time.Second
	// maxPluginDepth is how many folders deep plugin files are looked for.
	maxPluginDepth = 3
)

// parsePlugin reads an optional plugin argument.
func parsePlugin(text string) (plugin.Name, error) {
	if text == "" {
		return "", nil
	}
	name, err := plugin.ParseName(text)
	if err != nil {
		return "", router.Errorf(router.BadRequest, "plugin: %w", err)
	}
	return name, nil
}

// pluginNote explains why a read for one plugin found nothing, unless that
// plugin runs. others are more names that the read could have found.
func (t Tools) pluginNote(ctx context.Context, name plugin.Name, others []string) string {
	asking, cancel := context.WithTimeout(ctx, listingTime)
	defer cancel()
	listed, unlisted := t.link.Plugins(asking)
	if slices.ContainsFunc(rollout.Running(listed), func(p plugin.PluginInfo) bool { return name.Matches(p.File) }) {
		return ""
	}
	known := t.pluginFiles(ctx, "", maxPluginDepth)
	for _, p := range listed {
		known = append(known, p.File)
	}
	switch i := slices.IndexFunc(known, name.Matches); {
	case i >= 0 && unlisted == nil:
		return known[i] + " is not running; see list_plugins."
	case i >= 0:
		return "The game does not answer, so " + known[i] + " may not be running."
	case slices.ContainsFunc(others, name.Matches):
		return ""
	case unlisted != nil && len(known) == 0:
		return fmt.Sprintf("There may be no plugin %s: the game does not answer, and no plugin's file is seen.", name) + suggest(name, others)
	}
	return fmt.Sprintf("There is no plugin %s on this server.", name) + suggest(name, append(known, others...))
}

func suggest(name plugin.Name, files []string) string {
	stems := make([]string, len(files))
	for i, file := range files {
		stems[i] = plugin.Name(file).Stem()
	}
	if near, ok := spelling.Nearest(name.Stem(), stems); ok {
		return " The nearest name is " + files[slices.Index(stems, near)] + "."
	}
	return ""
}

// pluginFiles lists the plugins in a subfolder of the plugins folder, as far as that can be read.
func (t Tools) pluginFiles(ctx context.Context, dir string, depth int) (files []string) {
	if t.paths.Plugins == "" {
		return nil
	}
	entries, _ := t.fsys.List(ctx, gamefs.Name{Root: t.paths.Plugins, Rel: dir})
	for _, entry := range entries {
		if file := dir + entry.Name(); entry.IsDir() && depth > 0 {
			files = append(files, t.pluginFiles(ctx, file+"/", depth-1)...)
		} else if strings.HasSuffix(strings.ToLower(file), ".smx") {
			files = append(files, file)
		}
	}
	return files
}
