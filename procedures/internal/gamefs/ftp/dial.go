// Package ftp speaks FTP and FTPS for a [remote.FS].
package ftp

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net/textproto"
	"regexp"

	"github.com/jlaffaye/ftp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// On implicitPort, TLS starts with the connection. On any other, it starts when we ask for it.
const implicitPort = "990"

// busy is how hosts word a limit on connections, for which some use the code of a wrong password.
var busy = regexp.MustCompile(`(?i)too many (?:conn|user|client|sess)|maximum number|already connected`)

// Dial is a [remote.Dialer].
func Dial(ctx context.Context, address remote.Address, credentials remote.Credentials) (remote.Conn, error) {
	if credentials.Password == "" {
		return nil, errors.New("there is no password to sign in with: set SM_REMOTE_PASSWORD or remote.password")
	}
	c := &conn{sockets: newSockets()}
	// LIST -a is the one listing that every host has, and that tells where a link leads.
	options := []ftp.DialOption{ftp.DialWithDialFunc(c.sockets.dial), ftp.DialWithForceListHidden(true)}
	if address.Scheme == remote.FTPS {
		c.sockets.tls, c.sockets.implicit = tlsConfig(address.Host, credentials.HostKey), address.Port == implicitPort
		if c.sockets.implicit {
			options = append(options, ftp.DialWithTLS(c.sockets.tls))
		} else {
			options = append(options, ftp.DialWithExplicitTLS(c.sockets.tls))
		}
	}
	stop := context.AfterFunc(ctx, c.sockets.close)
	defer stop()
	err := c.signIn(address, credentials.Password, options)
	if err != nil {
		c.sockets.close()
		return nil, err
	}
	return c, nil
}

func (c *conn) signIn(address remote.Address, password string, options []ftp.DialOption) (err error) {
	c.server, err = ftp.Dial(address.HostPort(), options...)
	if reply, ok := errors.AsType[*textproto.Error](err); ok && reply.Code >= 500 && address.Scheme == remote.FTPS {
		return fmt.Errorf("the host does not offer TLS, so only ftp:// would work, in clear text: %w", err)
	} else if err != nil {
		return err
	}
	err = c.server.Login(address.User, password)
	if reply, ok := errors.AsType[*textproto.Error](err); ok && reply.Code == ftp.StatusNotLoggedIn && !busy.MatchString(reply.Msg) {
		return remote.ErrPassword
	} else if err != nil {
		return err
	}
	c.home, err = c.server.CurrentDir()
	return err
}

// tlsConfig trusts a certificate with the pinned fingerprint or, with none, one that the system trusts.
func tlsConfig(host, pinned string) *tls.Config {
	return &tls.Config{
		ServerName: host,
		// Hosts demand that each transfer resumes the session of the commands.
		ClientSessionCache: tls.NewLRUClientSessionCache(1),
		InsecureSkipVerify: true, // VerifyConnection does it, and can name the fingerprint
		VerifyConnection: func(state tls.ConnectionState) error {
			leaf := state.PeerCertificates[0]
			sum := sha256.Sum256(leaf.Raw)
			shown := "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
			if pinned == shown {
				return nil
			} else if pinned != "" {
				return remote.ChangedHost(shown, "remote.hostKey")
			}
			chain := x509.NewCertPool()
			for _, certificate := range state.PeerCertificates[1:] {
				chain.AddCert(certificate)
			}
			if _, err := leaf.Verify(x509.VerifyOptions{DNSName: host, Intermediates: chain}); err != nil {
				return remote.UnknownHost(fmt.Sprintf("its certificate does not check out (%v)", err), shown)
			}
			return nil
		},
	}
}
