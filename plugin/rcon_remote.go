package plugin

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcon"
)

const (
	// maxRCONIntents is how many unfinished intents the plugin remembers.
	maxRCONIntents = 8
	// maxRCONChunks is how many chunks are on their way at once. The plugin
	// cannot put off decoding one, so this bounds what that costs a frame.
	maxRCONChunks = 8
)

// rconLogLine is the engine's record of a command, which can land in its reply.
var rconLogLine = regexp.MustCompile(`(?m)^(?:L [\d/]{10} - [\d:]{8}: )?rcon from "[^"\n]*": command ".*"\r?\n`)

// remote is the RCON carrier.
type remote struct {
	address         string
	client          *rcon.Client
	intents, chunks *semaphore.Weighted
}

func newRemote(address, password string) *remote {
	return &remote{
		address: address, client: rcon.NewClient(address, password),
		intents: semaphore.NewWeighted(maxRCONIntents), chunks: semaphore.NewWeighted(maxRCONChunks),
	}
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
			reply = strings.Replace(reply, `: command "`+commands[i]+`"`, `: command ""`, 1) // it may hold newlines
			reply = rconLogLine.ReplaceAllString(reply, "")
		}
		replies[i] = strings.ToValidUTF8(reply, "\uFFFD")
	}
	return replies, nil
}

func (r *remote) ping(ctx context.Context) reading {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	start := time.Now()
	reply, err := r.send(ctx, pingIntent())
	result := reading{reply: reply, pong: parsePong(reply), took: time.Since(start), reached: err == nil}
	if known, ok := errors.AsType[problemError](err); ok {
		result.problem, result.reached = &known.Problem, known.Code == codeNoPlugin
	} else if err != nil {
		result.problem = new(problemRCON(r.address, err))
	}
	return result
}
