package sftp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

var errPasswordSpent = errors.New("the password was sent once")

// A signIn is one attempt to prove who we are.
type signIn struct {
	methods      []ssh.AuthMethod
	offered      string // for the error
	password     string
	sentPassword bool
	close        func()
}

// prepareSignIn asks the SSH agent only when there is nothing else, as a host counts each of its keys as a failure.
func prepareSignIn(ctx context.Context, credentials remote.Credentials) (*signIn, error) {
	s := &signIn{password: credentials.Password, offered: "the password", close: func() {}}
	switch {
	case credentials.KeyFile != "":
		if err := s.offerKey(credentials.KeyFile); err != nil {
			return nil, fmt.Errorf("remote.keyFile: %w", err)
		}
	case s.password == "":
		return s, s.offerAgent(ctx)
	}
	if s.password != "" {
		s.methods = append(s.methods, ssh.PasswordCallback(s.spendPassword), ssh.KeyboardInteractive(s.answer))
	}
	return s, nil
}

// offerKey takes the password for the passphrase of a key that has one, and then keeps it from the host.
func (s *signIn) offerKey(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	key, err := ssh.ParsePrivateKey(text)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked && s.password == "" {
		return errors.New("the key has a passphrase: give that as the password, or leave the key file out and use the SSH agent")
	} else if locked {
		key, err = ssh.ParsePrivateKeyWithPassphrase(text, []byte(s.password))
		s.password = ""
	}
	if err != nil {
		return fmt.Errorf("%s cannot be opened as an OpenSSH private key: %w", file, err)
	}
	s.methods, s.offered = append(s.methods, ssh.PublicKeys(key)), "the key in "+file
	return nil
}

func (s *signIn) offerAgent(ctx context.Context) error {
	const advice = "set SM_REMOTE_PASSWORD, remote.password or remote.keyFile (init --key-file)"
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" {
		return errors.New("there is no password, key file or SSH agent to sign in with: " + advice)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return fmt.Errorf("the SSH agent does not answer (%w): start it, or %s", err, advice)
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	s.close = func() {
		stop()
		_ = conn.Close()
	}
	s.methods, s.offered = []ssh.AuthMethod{ssh.PublicKeysCallback(agent.NewClient(conn).Signers)}, "any key of the SSH agent; "+advice
	return nil
}

// spendPassword gives the password once, though a host may have two ways to ask for it.
func (s *signIn) spendPassword() (string, error) {
	if s.sentPassword {
		return "", errPasswordSpent
	}
	s.sentPassword = true
	return s.password, nil
}

func (s *signIn) answer(_, _ string, questions []string, _ []bool) ([]string, error) {
	if len(questions) == 0 {
		return nil, nil
	}
	password, err := s.spendPassword()
	return []string{password}, err
}

// explain tells a refusal from a broken connection. The library has no error value for it.
func (s *signIn) explain(err error) error {
	refused := errors.Is(err, errPasswordSpent) || strings.Contains(err.Error(), "unable to authenticate") ||
		strings.Contains(err.Error(), "authentication failures") || strings.Contains(err.Error(), "unexpected message type 51")
	switch {
	case errors.Is(err, remote.ErrUntrusted):
		return errors.Unwrap(err) // without the library's preamble
	case refused && s.sentPassword:
		return remote.ErrPassword
	case refused:
		return fmt.Errorf("%w: the host does not accept %s", remote.ErrSignIn, s.offered)
	}
	return err
}
