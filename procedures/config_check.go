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

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
)

// maxRetentionDays is a century, which is as good as for ever and overflows no date.
const maxRetentionDays = 36_500

// A store smaller than minStoreMB could fill between two looks at its size.
const minStoreMB, maxStoreMB = 16, 1 << 20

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
		c.checkNotify(),
	}
	for _, folder := range c.Workspaces {
		faults = append(faults, checkPath("workspaces", folder))
	}
	if c.RetentionDays > maxRetentionDays {
		faults = append(faults, fmt.Errorf("retentionDays: must be at most %d", maxRetentionDays))
	}
	if c.MaxStoreMB != 0 && (c.MaxStoreMB < minStoreMB || c.MaxStoreMB > maxStoreMB) {
		faults = append(faults, fmt.Errorf("maxStoreMB: must be from %d to %d", minStoreMB, maxStoreMB))
	}
	if c.Approval != "" && c.Approval != approvalByPerson {
		faults = append(faults, fmt.Errorf("approval: must be %q, or left out", approvalByPerson))
	}
	if err := c.checkServerNames(); err != nil {
		return err
	}

	// Servers that share one of these would take each other's commands and events, or sweep each other's scripts.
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
		claim(prefix+"socket.port", c.settings(name).ListenAddress())
		claim(prefix+"paths.scratchDir", server.Paths.ScratchDir)
		if login := server.Remote.login(); server.RCON.Password != "" && login != nil && login.Tunnel {
			claim(prefix+"rcon.port", c.settings(name).RCONAddress()+" on "+login.HostPort())
		} else if server.RCON.Password != "" {
			claim(prefix+"rcon.port", c.settings(name).RCONAddress())
		}
	}
	return errors.Join(faults...)
}

func (c Config) checkServerNames() error {
	// A name becomes a folder's, and some file systems ignore case.
	byFolder := map[string]string{}
	for _, name := range c.serverNames() {
		other, taken := byFolder[strings.ToLower(name)]
		switch {
		case !serverNamePattern.MatchString(name):
			return fmt.Errorf("servers: the name %q must be 1 to 32 letters, digits, - or _", name)
		case other == game.DefaultServer:
			return fmt.Errorf("servers.%s: the top level of the config is the server of that name", name)
		case taken:
			return fmt.Errorf("servers.%s: differs only in case from %s", name, other)
		}
		byFolder[strings.ToLower(name)] = name
	}
	return nil
}

func (s *ServerConfig) check(prefix string) error {
	faults := []error{
		checkEndpoint(prefix+"socket", s.Socket.Host, s.Socket.Port),
		checkEndpoint(prefix+"rcon", s.RCON.Host, s.RCON.Port),
		s.Remote.check(prefix),
		s.Commands.check(prefix),
	}
	if strings.ContainsFunc(s.RCON.Password, unicode.IsControl) {
		faults = append(faults, fmt.Errorf("%srcon.password: holds a control character; in JSON a backslash is written twice", prefix))
	}
	paths := s.pathsByKey()
	for _, key := range slices.Sorted(maps.Keys(paths)) {
		faults = append(faults, checkPath(prefix+key, *paths[key]))
	}
	return errors.Join(faults...)
}

// checkPath catches "C:\tf2\tf", which is valid JSON for a path with two tabs, and a ~ that leads nowhere.
func checkPath(key, path string) error {
	if strings.ContainsFunc(path, unicode.IsControl) {
		return fmt.Errorf("%s: holds a control character; %s", key, backslashAdvice)
	}
	if _, err := expandHome(path); err != nil {
		return fmt.Errorf("%s: %w", key, err)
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
