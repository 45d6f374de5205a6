// Package sftp speaks SFTP for a [remote.FS]. It needs no shell on the host.
package sftp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// Dial is a [remote.Dialer].
func Dial(ctx context.Context, address remote.Address, credentials remote.Credentials) (remote.Conn, error) {
	checkHost, algorithms, err := hostCheck(address, credentials.HostKey)
	if err != nil {
		return nil, err
	}
	signIn, err := prepareSignIn(ctx, credentials)
	if err != nil {
		return nil, err
	}
	defer signIn.close()

	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address.HostPort())
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = socket.Close() })
	defer stop()
	secured, channels, requests, err := ssh.NewClientConn(socket, address.HostPort(), &ssh.ClientConfig{
		User: address.User, Auth: signIn.methods, HostKeyCallback: checkHost, HostKeyAlgorithms: algorithms,
	})
	if err != nil {
		return nil, signIn.explain(err)
	}
	c := &conn{ssh: ssh.NewClient(secured, channels, requests)}
	if err := c.start(); err != nil {
		_ = socket.Close()
		return nil, fmt.Errorf("we are signed in, but SFTP does not start: %w", err)
	}
	return c, nil
}

func (c *conn) start() error {
	session, requests, err := c.ssh.OpenChannel("session", nil)
	if err != nil {
		return err
	}
	go ssh.DiscardRequests(requests)
	go func() { _, _ = io.Copy(io.Discard, session.Stderr()) }()
	if ok, err := session.SendRequest("subsystem", true, ssh.Marshal(struct{ Name string }{"sftp"})); !ok {
		return errors.Join(errors.New("the host does not offer it"), err)
	}
	c.channel = newChannel(session)
	if c.files, err = sftp.NewClientPipe(c.channel, c.channel, sftp.UseConcurrentWrites(true)); err != nil {
		return err
	}
	// Pterodactyl reads no link, and describes one as the file that it leads to.
	_, err = c.files.ReadLink("/")
	status, _ := errors.AsType[*sftp.StatusError](err)
	c.hidesLinks = status != nil && status.FxCode() == sftp.ErrSSHFxOpUnsupported
	if err = plain(err); errors.Is(err, remote.ErrLost) {
		return err
	}
	return nil
}

// Forward implements [remote.Forwarder].
func (c *conn) Forward(ctx context.Context, address string) (net.Conn, error) {
	channel, err := c.ssh.DialContext(ctx, "tcp", address)
	switch refusal, refused := errors.AsType[*ssh.OpenChannelError](err); {
	case refused && refusal.Reason == ssh.ConnectionFailed:
		return nil, fmt.Errorf("nothing answers at %s on the SSH host: %s", address, refusal.Message)
	case refused:
		return nil, errors.New("the SSH host forwards no ports: turn remote.tunnel off, and set rcon.host to the game's public address")
	case err != nil:
		return nil, cmp.Or(ctx.Err(), plain(err))
	}
	// An SSH channel has no deadlines, and a pipe has.
	ours, theirs := net.Pipe()
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // the other end sees the close
		_ = to.Close()
	}
	go relay(channel, theirs)
	go relay(theirs, channel)
	return ours, nil
}
