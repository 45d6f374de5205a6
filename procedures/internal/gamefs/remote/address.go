package remote

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// The protocols, as a URL names them.
const (
	SFTP = "sftp"
	FTPS = "ftps"
	FTP  = "ftp"
)

var usualPorts = map[string]string{SFTP: "22", FTPS: "21", FTP: "21"}

// An Address is a file login and a folder there.
type Address struct {
	Scheme, User, Host, Port string
	Dir                      string // absolute
}

var urlStart = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`)

// IsURL tells a URL from the path of a local folder.
func IsURL(text string) bool { return urlStart.MatchString(text) }

// ParseURL also returns any password in the URL. Its errors quote nothing that may be part of one.
func ParseURL(text string) (_ Address, password string, _ error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User.Username() == "" || strings.ContainsAny(text, "?#") {
		return Address{}, "", errors.New("must look like sftp://user@host:2022/tf, with any #, ? or % written as %23, %3F or %25")
	}
	if usualPorts[u.Scheme] == "" {
		return Address{}, "", fmt.Errorf("must start with sftp://, ftps:// or ftp://, not %s://", u.Scheme)
	}
	a := Address{u.Scheme, u.User.Username(), u.Hostname(), cmp.Or(u.Port(), usualPorts[u.Scheme]), path.Clean("/" + u.Path)}
	if port, err := strconv.ParseUint(a.Port, 10, 16); err != nil || port == 0 {
		return Address{}, "", errors.New("must have a port from 1 to 65535")
	}
	if _, err := netip.ParseAddr(a.Host); err != nil && strings.Contains(a.Host, ":") {
		return Address{}, "", errors.New("must have a host name or an IP address, and one port")
	}
	password, _ = u.User.Password()
	if strings.ContainsFunc(a.User+a.Dir+password, unicode.IsControl) {
		return Address{}, "", errors.New("holds a control character")
	}
	return a, password, nil
}

// HostPort is what to dial.
func (a Address) HostPort() string { return net.JoinHostPort(a.Host, a.Port) }

// Login is the URL without its folder.
func (a Address) Login() string {
	a.Dir = ""
	return a.String()
}

// String returns the URL.
func (a Address) String() string {
	return (&url.URL{Scheme: a.Scheme, User: url.User(a.User), Host: a.HostPort(), Path: a.Dir}).String()
}

// Credentials are how we prove who we are to a host, and it to us. Any may be empty.
type Credentials struct {
	Password string
	KeyFile  string
	// HostKey is the SHA256: fingerprint of the host's SSH key or TLS certificate.
	HostKey string
}

var fingerprint = regexp.MustCompile(`^SHA256:[A-Za-z0-9+/]{43}$`)

// IsFingerprint reports whether text can be a [Credentials.HostKey].
func IsFingerprint(text string) bool { return fingerprint.MatchString(text) }

// UnknownHost is the error for a key or certificate that nothing vouches for.
func UnknownHost(why, fingerprint string) error {
	return fmt.Errorf("%w: %s. Its fingerprint is %s. If your provider shows the same one, accept it with `init --host-key %[3]s`, or as remote.hostKey in the config",
		ErrUntrusted, why, fingerprint)
}

// ChangedHost is the error for a key or certificate other than the one that source expects.
func ChangedHost(fingerprint, source string) error {
	return fmt.Errorf("%w: its key has changed, or someone is posing as it. It shows %s, which is not what %s says. Change that only if your provider confirms the new key",
		ErrUntrusted, fingerprint, source)
}
