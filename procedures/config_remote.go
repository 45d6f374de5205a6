package procedures

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

const remotePasswordVariable = "SM_REMOTE_PASSWORD"

// Remote is the file login of a game server on another machine.
type Remote struct {
	// URL names the game's folder, as in sftp://user@host:2022/tf. ftps and ftp work too.
	URL string `json:"url,omitzero"`
	// Password is that of the login, or the passphrase of its key. For the default server, SM_REMOTE_PASSWORD wins
	// over it.
	Password string `json:"password,omitzero"`
	// KeyFile is an OpenSSH private key. With no key and no password, the SSH agent at SSH_AUTH_SOCK signs in.
	KeyFile string `json:"keyFile,omitzero"`
	// HostKey is the SHA256: fingerprint of the host's SSH key or TLS certificate. Unset, the key must be in
	// ~/.ssh/known_hosts, or the system must trust the certificate. A changed one is refused.
	HostKey string `json:"hostKey,omitzero"`
	// Tunnel carries RCON inside the SSH connection, if the host forwards ports. The game's address is then as
	// that host sees it.
	Tunnel bool `json:"tunnel,omitzero"`
}

// login is nil for a server on this machine, and for a URL that check refuses.
func (r Remote) login() *game.Login {
	address, _, err := remote.ParseURL(r.URL)
	if err != nil {
		return nil
	}
	return &game.Login{Address: address, Credentials: remote.Credentials{Password: r.Password, KeyFile: r.KeyFile, HostKey: r.HostKey}, Tunnel: r.Tunnel}
}

// fillRemote completes the game's paths, which start at the URL's folder, and RCON's host.
func (s *ServerConfig) fillRemote(login *game.Login) {
	s.Paths.GameRoot = cmp.Or(s.Paths.GameRoot, login.Dir)
	for _, dir := range s.gamePathsByKey() {
		if *dir = strings.ReplaceAll(*dir, `\`, "/"); path.IsAbs(*dir) {
			*dir = path.Clean(*dir)
		} else if *dir != "" {
			*dir = path.Join(login.Dir, *dir)
		}
	}
	if !login.Tunnel {
		s.RCON.Host = cmp.Or(s.RCON.Host, login.Host)
	}
}

func (r Remote) check(prefix string) error {
	if r == (Remote{}) {
		return nil
	}
	address, password, err := remote.ParseURL(r.URL)
	switch {
	case err != nil:
		err = fmt.Errorf("url: %w", err)
	case password != "":
		err = fmt.Errorf("url: must not hold the password; move that to %sremote.password", prefix)
	case strings.ContainsFunc(r.Password, unicode.IsControl):
		err = errors.New("password: holds a control character; in JSON a backslash is written twice")
	case r.HostKey != "" && !remote.IsFingerprint(r.HostKey):
		err = errors.New("hostKey: must be SHA256: and 43 characters, as init and ssh-keygen -l print it")
	case r.HostKey != "" && address.Scheme == remote.FTP:
		err = errors.New("hostKey: plain FTP has none to check; use ftps://")
	case r.KeyFile != "" && address.Scheme != remote.SFTP:
		err = errors.New("keyFile: works only with sftp://")
	case r.Tunnel && address.Scheme != remote.SFTP:
		err = errors.New("tunnel: works only with sftp://")
	default:
		return nil
	}
	return fmt.Errorf("%sremote.%w", prefix, err)
}
