package plugin

import (
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
)

// Tokens are the two secrets of the socket. The plugin shows its own first, and
// runs nothing until it has seen the server's.
type Tokens struct{ Plugin, Server string }

const maxTokenBytes = 128

var tokenForm = regexp.MustCompile(`^[!-~]+$`)

// NewTokens returns two random tokens.
func NewTokens() Tokens {
	return Tokens{Plugin: rand.Text(), Server: rand.Text()}
}

func (t Tokens) isSet() bool { return t != Tokens{} }

func (t Tokens) check() error {
	switch {
	case !t.isSet():
		return nil
	case t.Plugin == "" || t.Server == "":
		return errors.New("set both the plugin token and the server token, or neither")
	case !tokenForm.MatchString(t.Plugin+t.Server) || max(len(t.Plugin), len(t.Server)) > maxTokenBytes:
		return fmt.Errorf("a link token is up to %d ASCII characters without spaces", maxTokenBytes)
	case t.Plugin == t.Server:
		return errors.New("the plugin token and the server token must differ")
	}
	return nil
}

// Settings returns the files that make the plugin dial host and port with the
// tokens, by their slash-separated path under the game folder. The tokens' file
// is a secret, and is left out when there are none. A host that [Quote] refuses
// is written as empty.
func Settings(host string, port int, tokens Tokens) map[string][]byte {
	quoted, err := Quote(host)
	if err != nil {
		quoted = `""`
	}
	files := map[string][]byte{
		"cfg/sourcemod/mcp_bridge.cfg": fmt.Appendf(nil,
			"// Where the bridge plugin finds sourcemod-mcp.\nmcp_bridge_host %s\nmcp_bridge_port \"%d\"\n", quoted, port),
	}
	if tokens.isSet() {
		files["addons/sourcemod/data/mcp_bridge.tokens"] = fmt.Appendf(nil, "plugin %s\nserver %s\n", tokens.Plugin, tokens.Server)
	}
	return files
}
