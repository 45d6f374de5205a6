package admins

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/adminfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/console"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const (
	reloadCommand = "sm_reloadadmins"
	dumpCommand   = "sm_dump_admcache"
	// dumpName is where that command writes, in SourceMod's data folder.
	dumpName = "admin_cache_dump.txt"

	// gamePatience bounds the wait for the game's first answer, since the files can do without it.
	// It outlasts the 6 s for which a link that has just started waits for the plugin to dial.
	gamePatience = 8 * time.Second
)

var (
	errSilent   = errors.New("the game does not answer")
	errNoReader = errors.New("admin-flatfile.smx, the plugin that reads these files, is not running")
)

// databaseReader matches the plugins that add admins from a database some time after a reload.
var databaseReader = regexp.MustCompile(`^(?:admin-sql-threaded|sbpp_main|sourcebans)\.smx$`)

// readers says which plugins give the game its admins.
type readers struct {
	files    bool
	database string
}

func (t Tools) readers(ctx context.Context) (found readers, err error) {
	ctx, cancel := context.WithTimeout(ctx, gamePatience)
	defer cancel()
	plugins, err := t.link.Plugins(ctx)
	if errors.Is(err, plugin.ErrUnreachable) || errors.Is(err, context.DeadlineExceeded) {
		return found, errSilent
	}
	for _, p := range slices.DeleteFunc(plugins, func(p plugin.PluginInfo) bool { return p.Status != "running" }) {
		found.files = found.files || path.Base(p.File) == "admin-flatfile.smx" || p.Name == "Admin File Reader"
		if databaseReader.MatchString(path.Base(p.File)) {
			found.database = p.File
		}
	}
	return found, err
}

// cache asks SourceMod for the admins that it holds. Its dump has their passwords, so it does not stay.
func (t Tools) cache(ctx context.Context, roster *adminfile.Roster) (adminfile.Cache, error) {
	data, err := t.files.At(ctx, workspace.Data, ".")
	if err != nil {
		return adminfile.Cache{}, err
	}
	if err := data.Discard(ctx, dumpName); err != nil { // an older dump would pass for this one
		return adminfile.Cache{}, err
	}
	defer func() { _ = data.Discard(context.WithoutCancel(ctx), dumpName) }() // else the next call reports it
	printed, err := t.link.Console(ctx, dumpCommand)
	switch {
	case err != nil:
		return adminfile.Cache{}, err
	case console.Lacks(printed.Text, dumpCommand):
		return adminfile.Cache{}, errors.New("the game has no admins to show: it is simulated, or SourceMod is not loaded")
	}
	var text []byte
	dump, err := data.Join(ctx, dumpName)
	if err == nil {
		text, err = dump.ReadAtMost(ctx, 2*maxFileBytes)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return adminfile.Cache{}, fmt.Errorf("SourceMod wrote no %s: check that this is the running game's folder, and that the game may write there", dump.Abs)
	} else if err != nil {
		return adminfile.Cache{}, err
	}
	cache, err := roster.ParseCache(string(text))
	if err != nil {
		err = fmt.Errorf("SourceMod's dump of its admins cannot be read: %w", err)
	}
	return cache, err
}
