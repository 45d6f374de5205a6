package procedures

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/setup"
)

// findRemoteGame signs in at the URL in GameDir. It also returns the login as a new config should have it.
func (opts InitOptions) findRemoteGame(ctx context.Context, configFile string) (_ *setup.Game, saved Remote, err error) {
	address, password, err := remote.ParseURL(opts.GameDir)
	if err != nil {
		return nil, saved, fmt.Errorf("the URL %w", err)
	}
	known := knownLogin(configFile, address)
	saved = Remote{
		URL: address.String(), Password: password, KeyFile: cmp.Or(opts.KeyFile, known.KeyFile),
		HostKey: cmp.Or(opts.HostKey, known.HostKey), Tunnel: opts.Tunnel || known.Tunnel,
	}
	if os.Getenv(remotePasswordVariable) == "" {
		saved.Password = cmp.Or(password, known.Password)
	}
	if err := saved.check(""); err != nil {
		return nil, saved, err
	}
	login := saved.login()
	login.Password = cmp.Or(saved.Password, os.Getenv(remotePasswordVariable))

	files := login.Open("")
	defer func() {
		if err != nil {
			files.Close()
		}
	}()
	dir, err := folderAt(ctx, files, address.Dir)
	if err != nil {
		return nil, saved, err
	}
	hints := opts.hints()
	hints.Login = login
	found, err := setup.FindGame(gamefs.Remembering(ctx), files, dir, hints)
	if down := stillReachable(ctx, files); down != nil || err != nil {
		return nil, saved, cmp.Or(down, err)
	}
	address.Dir = found.Root
	saved.URL = address.String()
	return found, saved, nil
}

// knownLogin returns what a config that exists says of a login, so that init can be run again without it.
func knownLogin(configFile string, address remote.Address) Remote {
	if config, err := LoadConfig(configFile); err == nil {
		for _, name := range config.serverNames() {
			if login := config.settings(name).Login; login != nil && login.Login() == address.Login() {
				server, _ := config.server(name)
				return server.Remote
			}
		}
	}
	return Remote{}
}

// folderAt also tries a URL's path from the folder where the login starts, which is all that many users know.
func folderAt(ctx context.Context, files *remote.FS, dir string) (string, error) {
	home, err := files.Home(ctx)
	if err != nil {
		return "", err
	}
	if _, err := files.Stat(ctx, gamefs.At(dir)); dir != "/" && !errors.Is(err, fs.ErrNotExist) {
		return dir, nil
	}
	inHome := path.Join("/", home, strings.TrimPrefix(dir, "/~"))
	if !gamefs.Exists(ctx, files, gamefs.At(inHome)) {
		return dir, nil
	}
	return inHome, nil
}

// stillReachable is asked after a search, which takes a file that it cannot read for one that is not there.
func stillReachable(ctx context.Context, files gamefs.FS) error {
	if _, err := files.Stat(ctx, gamefs.At("/")); errors.Is(err, gamefs.ErrUnreachable) {
		return err
	}
	return nil
}

// remoteAdvice names the options that a config does not hold.
func (opts InitOptions) remoteAdvice(server ServerConfig, isDefault bool) (advice []string) {
	if isDefault && server.Remote.URL != "" && os.Getenv(remotePasswordVariable) != "" {
		advice = append(advice, remotePasswordVariable+" is set, and wins over the config. It was not saved, so give it to your MCP client too, or set remote.password.")
	}
	for _, option := range []struct {
		flag, key string
		unused    bool
	}{
		{"--host-key", "remote.hostKey", opts.HostKey != "" && opts.HostKey != server.Remote.HostKey},
		{"--key-file", "remote.keyFile", opts.KeyFile != "" && opts.KeyFile != server.Remote.KeyFile},
		{"--tunnel", "remote.tunnel", opts.Tunnel && !server.Remote.Tunnel},
		{"--spcomp", "compiler.spcompBin", opts.Spcomp != "" && opts.Spcomp != server.Compiler.SpcompBin},
	} {
		if option.unused {
			advice = append(advice, fmt.Sprintf("%s was not saved, because the config was kept; set %s in it, or add --force.", option.flag, option.key))
		}
	}
	return advice
}
