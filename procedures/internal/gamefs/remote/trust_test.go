package remote_test

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"io/fs"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remotetest"
)

func (s site) signIn(change func(*remote.Options)) error {
	opts := s.Options()
	change(&opts)
	_, err := remotetest.Open(s, opts).Home(s.Context())
	return err
}

func TestAWrongPasswordIsTriedOnce(t *testing.T) {
	onEach(t, func(s site) {
		host, proxy := s.Behind(s, 0)
		opts := host.Options()
		opts.Password, opts.StateDir = remotetest.Password+"x", s.TempDir()
		for range 2 { // as two processes would
			s.fsys = remotetest.Open(s, opts)
			_, err := s.read("a.cfg")
			s.wantError(err, "password was refused")
		}
		s.fsys.RetrySignIn()
		s.wantError(s.write("a.cfg", ""), "password was refused")
		opts.Password = remotetest.Password
		s.fsys = remotetest.Open(s, opts)
		if s.must(s.write("a.cfg", "")); proxy.Connections() != 3 {
			s.Errorf("made %d connections, want one for the wrong password, one on request and one for the right one", proxy.Connections())
		}
	}, "Pterodactyl", "FTP", "FTPS")

	panel := &remotetest.Panel{}
	s := site{T: t, Host: panel.Start(t)}
	if s.wantError(s.signIn(func(o *remote.Options) { o.Password = "wrong" }), "password was refused"); panel.Passwords.Load() != 1 {
		t.Errorf("a host with two ways to ask was sent %d passwords", panel.Passwords.Load())
	}
}

func setHome(t *testing.T, dir string) {
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
}

func TestAnUnknownOrChangedHostIsRefused(t *testing.T) {
	setHome(t, t.TempDir())
	for _, start := range []remotetest.Starter{remotetest.OpenSSH, remotetest.FTPS} {
		s := newSite(t, start)
		s.wantError(s.signIn(func(o *remote.Options) { o.HostKey = "" }), "--host-key "+s.HostKey)
		s.wantError(s.signIn(func(o *remote.Options) { o.HostKey = "SHA256:" + strings.Repeat("A", 43) }), "key has changed")
	}
	s := newSite(t, remotetest.FTP)
	s.wantError(s.signIn(func(o *remote.Options) { o.Scheme = remote.FTPS }), "does not offer TLS")
}

func TestKnownHostsVouchesForAnyOfAHostsKeys(t *testing.T) {
	signer := func(key any, err error) ssh.Signer {
		signer, signerErr := ssh.NewSignerFromKey(key)
		site{T: t}.must(err, signerErr)
		return signer
	}
	first := signer(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), nil)
	second, other := signer(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), signer(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	panel := &remotetest.Panel{Keys: []ssh.Signer{first, second}}
	s := site{T: t, Host: panel.Start(t), local: t.TempDir()}
	setHome(t, s.local)
	unpinned := func(o *remote.Options) { o.HostKey = "" }

	s.put(".ssh/known_hosts", knownhosts.Line([]string{s.HostPort()}, other.PublicKey())+"\n")
	if s.wantError(s.signIn(unpinned), "line 1 of"); panel.Passwords.Load() != 0 {
		t.Error("the password was sent to a host whose key has changed")
	}
	s.put(".ssh/known_hosts", knownhosts.Line([]string{s.HostPort()}, second.PublicKey())+"\n")
	s.must(s.signIn(unpinned))
}

func TestSigningInWithAKey(t *testing.T) {
	s := newSite(t, remotetest.OpenSSH)
	text, err := os.ReadFile(s.KeyFile)
	key, keyErr := ssh.ParseRawPrivateKey(text)
	locked, lockErr := ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte("phrase"))
	s.must(err, keyErr, lockErr)
	s.put("locked", string(pem.EncodeToMemory(locked)))
	s.must(s.signIn(func(o *remote.Options) { o.KeyFile, o.Password = s.local+"/locked", "phrase" }))
	s.wantError(s.signIn(func(o *remote.Options) { o.KeyFile = s.local + "/locked" }), "has a passphrase")
	if err := s.signIn(func(o *remote.Options) { o.KeyFile += ".none" }); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing key file gives %v, which must not look like a missing file of the game", err)
	}

	keys := agent.NewKeyring()
	listener, err := net.Listen("unix", s.local+"/agent")
	if err != nil && runtime.GOOS == "windows" {
		t.Skip("the rest needs a Unix socket for the SSH agent, and this Windows has none")
	}
	s.must(err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = agent.ServeAgent(keys, conn)
		}
	}()
	t.Setenv("SSH_AUTH_SOCK", s.local+"/agent")
	noFile := func(o *remote.Options) { o.KeyFile = "" }
	s.wantError(s.signIn(noFile), "any key of the SSH agent")
	s.must(keys.Add(agent.AddedKey{PrivateKey: key}), s.signIn(noFile))
}

type endless struct{}

func (endless) ListAt(page []fs.FileInfo, _ int64) (int, error) {
	for i := range page {
		page[i] = remote.Info{Base: strings.Repeat("x", 250)}
	}
	return len(page), nil
}

func TestAListingThatNoFolderCouldHaveIsRefused(t *testing.T) {
	for name, listing := range map[string]sftp.ListerAt{
		"a slash":     remotetest.Entries{remote.Info{Base: "a/b.cfg"}},
		"dots":        remotetest.Entries{remote.Info{Base: "../../b.cfg"}},
		"backslashes": remotetest.Entries{remote.Info{Base: `..\..\b.cfg`}},
		"no end":      endless{},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, func(t testing.TB, dir string) remotetest.Host {
				return (&remotetest.Panel{Dir: dir, Listing: func(path string) sftp.ListerAt { return map[string]sftp.ListerAt{"/cfg/odd": listing}[path] }}).Start(t)
			})
			s.put("cfg/odd/a.cfg", "")
			_, err := s.fsys.List(t.Context(), s.cfg("odd"))
			s.wantError(err, "listing of /cfg/odd is refused")
			s.must(s.write("a.cfg", "the connection still works"))
		})
	}
}

func TestAnEndlessFileIsRefused(t *testing.T) {
	s := newSite(t, func(t testing.TB, dir string) remotetest.Host {
		return (&remotetest.Panel{Dir: dir, Listing: func(path string) sftp.ListerAt {
			return map[string]sftp.ListerAt{"/cfg": remotetest.Entries{remote.Info{Base: "a.cfg", Bytes: 10}}}[path]
		}}).Start(t)
	})
	s.put("cfg/a.cfg", "")
	s.must(os.Truncate(s.local+"/cfg/a.cfg", 1<<36))
	if _, err := s.read("a.cfg"); !errors.Is(err, gamefs.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestParseURL(t *testing.T) {
	for text, want := range map[string]string{
		"sftp://me.1a2b@host:2022/tf/": "sftp://me.1a2b@host:2022/tf",
		"ftp://me@mail.com:hush@host":  "ftp://me%40mail.com@host:21/",
		"ftps://me@[::1]/my games/tf":  "ftps://me@[::1]:21/my%20games/tf",
		"sftp://host/tf":               "must look like",
		"sftp://me:hush#1@host/tf":     "must look like",
		"sftp://me:hush/1@host/tf":     "must look like",
		"sftp://me:hush@host:99999":    "must have a port",
		"https://me:hush@host":         "must start with",
	} {
		address, _, err := remote.ParseURL(text)
		got := address.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) || strings.Contains(got, "hush") {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
