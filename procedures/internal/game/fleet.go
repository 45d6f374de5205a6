package game

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// DefaultServer is the name of the server that the top level of a config describes.
const DefaultServer = "default"

// Options are what all servers of a [Fleet] share.
type Options struct {
	Store   *store.DB
	DataDir string
	// Private are the local files and folders that no tool may read or write.
	Private []string
	// Checkouts are the local folders that are a root for every server.
	Checkouts []string
	Mask      secret.Mask
	Jobs      *Jobs
	Log       *slog.Logger
}

// A Fleet is the game servers of a config, the default one first.
type Fleet struct {
	opts Options
	all  []*Server
}

// NewFleet prepares the servers and registers their jobs. It reaches none of them.
func NewFleet(ctx context.Context, opts Options, servers []Settings) (*Fleet, error) {
	f := &Fleet{opts: opts}
	for _, settings := range servers {
		s, err := f.open(ctx, settings)
		if err != nil {
			return nil, fmt.Errorf("server %s: %w", settings.Name, err)
		}
		f.all = append(f.all, s)
	}
	return f, nil
}

// programs are those that we run. Text in the place of one would run as our OS
// user, who can read the config. A configured compiler may be a wrapper of the stock one.
func (f *Fleet) programs() []string {
	self, _ := os.Executable()
	programs := []string{self}
	for _, s := range f.all {
		programs = append(programs, s.Paths.Spcomp, compilerIn(context.Background(), s.Paths.Scripting))
		for _, args := range s.Commands {
			programs = append(programs, args[0])
			for _, arg := range args[1:] { // it may be a script, as in sh start.sh
				if !filepath.IsAbs(arg) {
					arg = filepath.Join(s.CommandDir, arg)
				}
				if isScript(arg) {
					programs = append(programs, arg)
				}
			}
		}
	}
	return slices.DeleteFunc(programs, func(path string) bool { return !filepath.IsAbs(path) })
}

func isScript(file string) bool {
	return slices.Contains([]string{".sh", ".bash", ".py", ".bat", ".cmd", ".ps1", ".yml", ".yaml"}, strings.ToLower(filepath.Ext(file)))
}

// Named returns a server of the config.
func (f *Fleet) Named(name string) *Server {
	return f.all[slices.IndexFunc(f.all, func(s *Server) bool { return s.Name == name })]
}

// Visible returns the servers that the caller may reach.
func (f *Fleet) Visible(ctx context.Context) []*Server {
	scopes := access.CallerOf(ctx).Scopes
	if len(scopes) == 0 {
		return f.all
	}
	return slices.DeleteFunc(slices.Clone(f.all), func(s *Server) bool { return !slices.Contains(scopes, s.Name) })
}

// Pick finds the server that a call means. A mutation never guesses among several.
func (f *Fleet) Pick(ctx context.Context, name string) (*Server, error) {
	servers := f.Visible(ctx)
	if name == "" && len(servers) == 1 {
		return servers[0], nil
	}
	if name == "" && router.ProcedureFrom(ctx).Kind() == router.KindMutation {
		return nil, router.Errorf(router.BadRequest, "server: is required when there are several: %s", namesOf(servers))
	}
	name = cmp.Or(name, DefaultServer)
	for _, s := range servers {
		if s.Name == name {
			return s, nil
		}
	}
	if scopes := access.CallerOf(ctx).Scopes; len(scopes) > 0 {
		return nil, router.Errorf(router.Forbidden, "server: this key is limited to: %s", strings.Join(scopes, ", "))
	}
	return nil, router.Errorf(router.NotFound, "server: there is none named %q; the servers are: %s", name, namesOf(servers))
}

func namesOf(servers []*Server) string {
	names := make([]string, len(servers))
	for i, s := range servers {
		names[i] = s.Name
	}
	return strings.Join(names, ", ")
}
