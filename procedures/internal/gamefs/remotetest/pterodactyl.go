package remotetest

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// Pterodactyl starts a [Panel] with its usual ways.
func Pterodactyl(t testing.TB, dir string) Host { return (&Panel{Dir: dir}).Start(t) }

// A Panel behaves like the SFTP server of the Pterodactyl hosting panel. Its folder
// is /. It offers a rename that replaces but will not rename over a file, reads
// no links, describes a link as its target, and deletes a folder with all that it holds.
type Panel struct {
	Dir string
	// Listing, if set, answers for a folder in place of the disk, unless it returns nil.
	Listing func(path string) sftp.ListerAt
	// Keys are the host's. With none, it makes one.
	Keys []ssh.Signer
	// Passwords counts those that it was sent.
	Passwords atomic.Int32
}

// Start serves until the test ends.
func (p *Panel) Start(t testing.TB) Host {
	check := func(password string) error {
		if p.Passwords.Add(1); password != Password {
			return errors.New("wrong password")
		}
		return nil
	}
	config := &ssh.ServerConfig{
		PasswordCallback: func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			return nil, check(string(password))
		},
		KeyboardInteractiveCallback: func(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
			answers, err := ask("", "", []string{"Password: "}, []bool{false})
			if err != nil {
				return nil, err
			}
			return nil, check(answers[0])
		},
	}
	if len(p.Keys) == 0 {
		_, key := newKey(t, t.TempDir(), "host")
		p.Keys = []ssh.Signer{key}
	}
	for _, key := range p.Keys {
		config.AddHostKey(key)
	}
	listener, port := listen(t)
	go accept(listener, func(socket net.Conn) { p.serve(socket, config) })
	return Host{
		remote.Address{Scheme: remote.SFTP, User: "owner.1a2b3c4d", Host: loopback, Port: port, Dir: "/"},
		remote.Credentials{Password: Password, HostKey: ssh.FingerprintSHA256(p.Keys[0].PublicKey())},
	}
}

func accept(listener net.Listener, serve func(net.Conn)) {
	for {
		socket, err := listener.Accept()
		if err != nil {
			return
		}
		go serve(socket)
	}
}

func (p *Panel) serve(socket net.Conn, config *ssh.ServerConfig) {
	defer socket.Close()
	_, channels, requests, err := ssh.NewServerConn(socket, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for asked := range channels {
		if asked.ChannelType() != "session" {
			_ = asked.Reject(ssh.UnknownChannelType, "unknown channel type")
			continue
		}
		channel, requests, err := asked.Accept()
		if err != nil {
			return
		}
		go func() {
			for request := range requests {
				_ = request.Reply(request.Type == "subsystem", nil)
			}
		}()
		_ = sftp.NewRequestServer(channel, sftp.Handlers{FileGet: p, FilePut: p, FileCmd: p, FileList: p}).Serve()
	}
}

func (p *Panel) local(path string) string { return filepath.Join(p.Dir, path) }

// Fileread implements [sftp.FileReader].
func (p *Panel) Fileread(r *sftp.Request) (io.ReaderAt, error) { return os.Open(p.local(r.Filepath)) }

// Filewrite implements [sftp.FileWriter]. It makes missing folders, and ignores the flags.
func (p *Panel) Filewrite(r *sftp.Request) (io.WriterAt, error) {
	if err := os.MkdirAll(filepath.Dir(p.local(r.Filepath)), 0o755); err != nil {
		return nil, sftp.ErrSSHFxFailure
	}
	return os.Create(p.local(r.Filepath))
}

// Filecmd implements [sftp.FileCmder].
func (p *Panel) Filecmd(r *sftp.Request) error {
	file := p.local(r.Filepath)
	switch r.Method {
	case "Setstat":
		if mode := r.Attributes().FileMode().Perm(); mode != 0 {
			return os.Chmod(file, mode)
		}
		return os.Chmod(file, 0o644)
	case "Rename":
		if _, err := os.Stat(p.local(r.Target)); err == nil {
			return sftp.ErrSSHFxFailure
		}
		return os.Rename(file, p.local(r.Target))
	case "Mkdir":
		return os.MkdirAll(file, 0o755)
	case "Rmdir", "Remove":
		return os.RemoveAll(file)
	}
	return sftp.ErrSSHFxOpUnsupported
}

// Filelist implements [sftp.FileLister].
func (p *Panel) Filelist(r *sftp.Request) (sftp.ListerAt, error) {
	switch r.Method {
	case "Stat":
		info, err := os.Stat(p.local(r.Filepath))
		return Entries{info}, err
	case "List":
		if p.Listing != nil && p.Listing(r.Filepath) != nil {
			return p.Listing(r.Filepath), nil
		}
		folder, err := os.Open(p.local(r.Filepath))
		if err != nil {
			return nil, err
		}
		defer folder.Close()
		infos, err := folder.Readdir(-1)
		return Entries(infos), err
	}
	return nil, sftp.ErrSSHFxOpUnsupported
}

// Entries is a listing.
type Entries []fs.FileInfo

// ListAt implements [sftp.ListerAt].
func (e Entries) ListAt(page []fs.FileInfo, offset int64) (int, error) {
	if offset >= int64(len(e)) {
		return 0, io.EOF
	}
	return copy(page, e[offset:]), nil
}
