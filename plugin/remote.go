package plugin

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcon"
)

// maxRCONIntents is how many unfinished intents the plugin remembers.
const maxRCONIntents = 8

// rconLogLine is the engine's record of a command, which can land in its reply.
var rconLogLine = regexp.MustCompile(`(?m)^L [\d/]{10} - [\d:]{8}: rcon from "[^"\n]*": command ".*"\r?\n`)

// remote is the RCON carrier.
type remote struct {
	address string
	client  *rcon.Client
	slots   chan struct{}
}

func newRemote(address, password string) *remote {
	return &remote{address: address, client: rcon.NewClient(address, password), slots: make(chan struct{}, maxRCONIntents)}
}

// exec runs commands in one round trip, and returns what each printed.
func (r *remote) exec(ctx context.Context, commands ...string) ([]string, error) {
	replies, err := r.client.Exec(ctx, commands...)
	switch {
	case errors.Is(err, rcon.ErrNoReply):
		return nil, unknownOutcome(err)
	case err != nil:
		return nil, problemRCON(r.address, err).asError()
	}
	for i, reply := range replies {
		if strings.Contains(reply, "rcon from") {
			reply = rconLogLine.ReplaceAllString(reply, "")
		}
		replies[i] = strings.ToValidUTF8(reply, "\uFFFD")
	}
	return replies, nil
}
