package plugin

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcon"
)

const (
	chunkLength  = 440
	nonceLength  = 16
	waitInterval = 50 * time.Millisecond
)

var errQueuedTooLong = unreachablef("the request was not sent: time ran out before its turn on RCON, which carries %d intents at once", maxRCONIntents)

// An exchange gathers the messages that the plugin prints for one nonce.
type exchange struct {
	nonce    string
	partial  []byte
	messages []frame.Message
}

func newExchange() *exchange { return &exchange{nonce: rand.Text()[:nonceLength]} }

// read takes in one reply, and returns its last word: done, more, wait, or
// nothing if the plugin printed none.
func (e *exchange) read(printed string) (next string, err error) {
	for line := range strings.Lines(printed) {
		_, marked, ok := strings.Cut(line, "<"+e.nonce+">")
		if !ok {
			continue
		}
		marked, whole := strings.CutSuffix(strings.TrimRight(marked, "\r\n"), "$")
		if !whole || marked == "" {
			return "", errors.New("a line of the plugin's reply was cut")
		}
		switch kind, text := marked[0], marked[1:]; kind {
		case '+', '=':
			if err := e.addPart(text, kind == '='); err != nil {
				return "", err
			}
		case '.':
			next = text
		case '!':
			return "", fmt.Errorf("the plugin ended the exchange: %s", text)
		}
	}
	return next, nil
}

func (e *exchange) addPart(text string, last bool) error {
	if e.partial = append(e.partial, text...); len(e.partial) > rcon.MaxReplyBytes {
		return fmt.Errorf("the plugin's reply is over the limit of %d MiB", rcon.MaxReplyBytes>>20)
	}
	if !last {
		return nil
	}
	message, err := frame.Parse(e.partial)
	if err != nil {
		return err
	}
	e.messages, e.partial = append(e.messages, message), nil
	return nil
}

func (e *exchange) chunks(body []byte) []string {
	text := base64.RawURLEncoding.EncodeToString(body)
	var commands []string
	for offset := 0; offset < len(text); offset += chunkLength {
		chunk := text[offset:min(offset+chunkLength, len(text))]
		commands = append(commands, fmt.Sprintf("mcp_bridge_rpc %s %d %d %s", e.nonce, offset, len(text), chunk))
	}
	return commands
}

// send runs an intent through the plugin's server commands.
func (r *remote) send(ctx context.Context, in intent) (Reply, error) {
	if r.intents.Acquire(ctx, 1) != nil {
		return Reply{}, errQueuedTooLong
	}
	defer r.intents.Release(1)

	e := newExchange()
	printed, err := r.upload(ctx, e.chunks(in.body))
	if err != nil {
		return Reply{}, err
	}
	// A plugin that threw has printed no reply either, but may have done the work.
	if !strings.Contains(printed, "<"+e.nonce+">") && !strings.Contains(printed, "[SM] Exception reported") {
		return Reply{}, problemNoPlugin().asError()
	}
	reply, err := r.finish(ctx, e, printed)
	if err != nil {
		return Reply{}, unknownOutcome(err)
	}
	return reply, nil
}

// upload sends an intent's chunks. One that takes several round trips has RCON's
// whole allowance meanwhile, because the plugin gathers one intent at a time.
func (r *remote) upload(ctx context.Context, chunks []string) (printed string, err error) {
	allowance := int64(min(len(chunks), maxRCONChunks))
	if r.chunks.Acquire(ctx, allowance) != nil {
		return "", errQueuedTooLong
	}
	defer r.chunks.Release(allowance)
	for batch := range slices.Chunk(chunks, maxRCONChunks) {
		replies, err := r.exec(ctx, batch...)
		if err != nil {
			return "", err
		}
		printed += strings.Join(replies, "\n") + "\n"
	}
	return printed, nil
}

// finish asks for more of a reply until it is whole.
func (r *remote) finish(ctx context.Context, e *exchange, printed string) (Reply, error) {
	for {
		next, err := e.read(printed)
		switch {
		case err != nil:
			return Reply{}, err
		case len(e.messages) > 0:
			return parseReply(e.messages[0], ViaRCON)
		case next != "more" && next != "wait":
			return Reply{}, errors.New("the plugin stopped before its result; see the server's error log")
		case next == "wait" && !pause(ctx, waitInterval):
			return Reply{}, fmt.Errorf("the plugin did not finish in time (%w)", ctx.Err())
		}
		if printed, err = first(r.exec(ctx, "mcp_bridge_more "+e.nonce)); err != nil {
			return Reply{}, err
		}
	}
}

// poll acknowledges the events up to cursor, and returns some that follow it.
func (r *remote) poll(ctx context.Context, cursor frame.Cursor) (events []frame.Message, more bool, err error) {
	e := newExchange()
	printed, err := first(r.exec(ctx, fmt.Sprintf("mcp_bridge_poll %s %s %d", e.nonce, cmp.Or(cursor.Boot, "0"), cursor.Seq)))
	if err != nil {
		return nil, false, err
	}
	next, err := e.read(printed)
	return e.messages, next == "more", err
}
