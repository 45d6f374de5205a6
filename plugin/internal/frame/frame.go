// Package frame reads and writes the messages of the socket carrier: a 4-byte
// big-endian length, then that many bytes of JSON.
package frame

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// MaxBytes is the size of the largest frame.
const MaxBytes = 8 << 20

// HeaderBytes is the size of the length that leads a frame.
const HeaderBytes = 4

// A Message is what a frame holds. The RCON carrier moves the same messages.
type Message struct {
	ID      string          `json:"id"`
	Type    string          `json:"type"`
	Action  string          `json:"action"`
	Payload json.RawMessage `json:"payload,omitempty"`

	// Events alone have these, and not the older plugin's.
	Boot  string `json:"boot,omitempty"`
	Seq   int64  `json:"seq,omitempty"`
	AgeMs int64  `json:"ageMs,omitempty"`
	Lost  int64  `json:"lost,omitempty"`
}

// Protocol is the version of the wire protocol.
const Protocol = 1

// The types of message.
const (
	Hello   = "hello"
	Welcome = "welcome"
	Refused = "refused"
	Intent  = "intent"
	Result  = "result"
	Event   = "event"
	Ack     = "ack"
)

// A Greeting is the payload of a hello, a welcome or a refusal.
type Greeting struct {
	Protocol   int    `json:"protocol,omitempty"`
	Version    string `json:"version,omitempty"`
	Boot       string `json:"boot,omitempty"`
	Token      string `json:"token"`
	Connection string `json:"connection,omitempty"`
	Error      string `json:"error,omitempty"`
}

// A Cursor names an event, and is the payload of an ack.
type Cursor struct {
	Boot string `json:"boot"`
	Seq  int64  `json:"seq"`
}

// Withdraw is the action whose payload is a [Withdrawal]. Only the link sends it.
const Withdraw = "withdraw"

// A Withdrawal names a run of the host's messages on one connection, counted from
// 1 after the welcome. It is the payload of the action withdraw.
type Withdrawal struct {
	Connection string `json:"connection"`
	First      int    `json:"first"`
	Last       int    `json:"last"`
}

// Marshal encodes v as compactly as JSON allows: the plugin's limits are in
// bytes, and json.Marshal would spend six on each < and &.
func Marshal(v any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), nil
}

// Notice returns a whole frame for a message that has no id and no action.
func Notice[Payload Greeting | Cursor](messageType string, payload Payload) []byte {
	// Neither can fail: both types hold only strings and numbers.
	raw, _ := Marshal(payload)
	body, _ := Marshal(Message{Type: messageType, Payload: raw})
	return Append(nil, body)
}

// Append adds a frame that holds body to b.
func Append(b, body []byte) []byte {
	return append(binary.BigEndian.AppendUint32(b, uint32(len(body))), body...)
}

// Read reads one frame of at most limit bytes. Memory grows with the bytes that
// arrive, never with the length that is claimed.
func Read(r io.Reader, limit int) (Message, error) {
	var header [HeaderBytes]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return Message{}, err
	}
	size := int64(binary.BigEndian.Uint32(header[:]))
	if size > int64(limit) {
		return Message{}, fmt.Errorf("a frame of %d bytes is over the limit of %d", size, limit)
	}
	body, err := io.ReadAll(io.LimitReader(r, size))
	if err != nil {
		return Message{}, err
	}
	if int64(len(body)) < size {
		return Message{}, io.ErrUnexpectedEOF
	}
	return Parse(body)
}

// Parse decodes a message. Bytes that are not UTF-8 are replaced, since the
// engine cuts names inside a character.
func Parse(body []byte) (Message, error) {
	var message Message
	if err := json.Unmarshal(bytes.ToValidUTF8(body, []byte("\uFFFD")), &message); err != nil {
		return Message{}, fmt.Errorf("a frame holds no message: %w", err)
	}
	if message.Type == "" {
		return Message{}, errors.New("a message has no type")
	}
	return message, nil
}
