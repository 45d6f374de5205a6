package plugin

import (
	"context"
	"crypto/rand"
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
	pace            pace
}

func newRemote(address, password string) *remote {
	return &remote{
		address: address, client: rcon.NewClient(address, password),
		intents: semaphore.NewWeighted(maxRCONIntents), chunks: semaphore.NewWeighted(maxRCONChunks),
	}
}

// exec runs commands in one round trip, and returns what each printed.
func (r *remote) exec(ctx context.Context, commands ...string) ([]string, error) {
	r.pace.count(len(commands))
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

// execPacked is exec for many short commands that change nothing. It joins them into few lines,
// because the engine logs each line, and parts their output by an echoed word.
func (r *remote) execPacked(ctx context.Context, commands ...string) ([]string, error) {
	if len(commands) == 1 {
		return r.exec(ctx, commands...)
	}
	word := rand.Text()[:6]
	var lines []string
	for _, command := range commands {
		command += ";echo " + word
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(command) < maxCommandBytes {
			lines[last] += ";" + command
		} else {
			lines = append(lines, command)
		}
	}
	replies, err := r.exec(ctx, lines...)
	if err != nil {
		return nil, err
	}
	outputs := regexp.MustCompile(`(?m)^`+word+` ?\r?\n`).Split(strings.Join(replies, ""), -1)
	if len(outputs) != len(commands)+1 { // this console does not echo as expected
		return r.exec(ctx, commands...)
	}
	return outputs[:len(commands)], nil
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
