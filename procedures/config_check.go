package procedures

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	serverNamePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,31}$`)
	hostNamePattern   = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)
)

// check reports every value of a completed config that cannot work.
func (c Config) check() error {
	faults := []error{
		checkPath("dataDir", c.DataDir),
		checkEndpoint("http", c.HTTP.Host, c.HTTP.Port),
		checkPublicURL(c.HTTP.PublicURL),
	}
	for name := range c.Servers {
		if name == defaultServer {
			return errors.New("servers.default: the top level of the config is the server of that name")
		}
		if !serverNamePattern.MatchString(name) {
			return fmt.Errorf("servers: the name %q must be 1 to 32 letters, digits, - or _", name)
		}
	}

	// Servers that share one of these would take each other's plugin or sweep each other's scripts.
	takenBy := map[string]string{}
	claim := func(key, value string) {
		if other, taken := takenBy[value]; taken && value != "" {
			faults = append(faults, fmt.Errorf("%s: %s is already that of %s; each server needs its own", key, value, other))
		}
		takenBy[value] = key
	}
	for _, name := range c.serverNames() {
		server, prefix := c.server(name)
		faults = append(faults, server.check(prefix))
		claim(prefix+"socket.port", server.listenAddress())
		claim(prefix+"paths.scratchDir", server.Paths.ScratchDir)
	}
	return errors.Join(faults...)
}

func (s *ServerConfig) check(prefix string) error {
	faults := []error{
		checkEndpoint(prefix+"socket", s.Socket.Host, s.Socket.Port),
		checkEndpoint(prefix+"rcon", s.RCON.Host, s.RCON.Port),
	}
	paths := s.pathsByKey()
	for _, key := range slices.Sorted(maps.Keys(paths)) {
		faults = append(faults, checkPath(prefix+key, *paths[key]))
	}
	return errors.Join(faults...)
}

// checkPath catches "C:\tf2\tf", which is valid JSON for a path with two tabs.
func checkPath(key, path string) error {
	if strings.ContainsFunc(path, unicode.IsControl) {
		return fmt.Errorf("%s: holds a control character; %s", key, backslashAdvice)
	}
	return nil
}

func checkEndpoint(section, host string, port int) error {
	if _, err := netip.ParseAddr(host); err != nil && !hostNamePattern.MatchString(host) {
		return fmt.Errorf("%s.host: %q must be a host name or an IP address, with the port in %[1]s.port", section, host)
	}
	if port < 0 || port > 65535 {
		return fmt.Errorf("%s.port: %d must be from 1 to 65535", section, port)
	}
	return nil
}

func checkPublicURL(address string) error {
	if address == "" {
		return nil
	}
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || strings.Trim(u.Path, "/") != "" {
		return fmt.Errorf("http.publicUrl: %q must be a scheme and a host, such as https://panel.example.com", address)
	}
	return nil
}
