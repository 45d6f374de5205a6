package group

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A connection to the leader carries JSON lines: its greeting, one
// forwardedCall, and then its frames. Between those the leader sends empty
// lines as a heartbeat, which a JSON decoder skips. The follower sends a
// router.Answer for each question, and hangs up to cancel the call.

// A greeting is the leader's promise to run the call that follows. A follower
// sends nothing before it, and so knows which calls are safe to try again.
// Every version must be able to read it.
type greeting struct {
	Version string `json:"version"`
	Subject string `json:"subject"`
	PID     int    `json:"pid"`
}

type forwardedCall struct {
	Caller router.Caller `json:"caller"`
	Path   string        `json:"path"`
	// Input is bytes, not JSON, because only the leader's router judges it.
	Input         []byte `json:"input"`
	KeepsSessions bool   `json:"keepsSessions"`
	HasAsker      bool   `json:"hasAsker"`
	// Withheld are the paths that the follower's door does not give its client.
	Withheld []string `json:"withheld,omitempty"`
}

func newForwardedCall(ctx context.Context, r *router.Router, call *router.Call) forwardedCall {
	request := forwardedCall{
		Caller: call.Caller, Path: call.Procedure.Path(), Input: call.Raw,
		KeepsSessions: router.KeepsSessions(ctx), HasAsker: router.HasAsker(ctx),
	}
	for _, p := range r.Procedures() {
		if !router.IsOffered(ctx, p) {
			request.Withheld = append(request.Withheld, p.Path())
		}
	}
	return request
}

func (c forwardedCall) offers(p *router.Procedure) bool {
	return !slices.Contains(c.Withheld, p.Path())
}

// A frame is the result of a call, or the progress or a question that comes
// before it. A subscription gives an empty one when it has begun,
// one for each update, and one with End or Code set.
type frame struct {
	Data     json.RawMessage  `json:"data,omitempty"`
	ID       string           `json:"id,omitempty"`
	Bookmark bool             `json:"bookmark,omitempty"`
	End      bool             `json:"end,omitempty"`
	Code     router.Code      `json:"code,omitempty"`
	Message  string           `json:"message,omitempty"`
	Session  *router.Session  `json:"session,omitempty"`
	Progress *router.Progress `json:"progress,omitempty"`
	Question *string          `json:"question,omitempty"`
}

func failed(err error) frame {
	failure := router.AsError(err)
	return frame{Code: failure.Code, Message: failure.Message}
}

func (f frame) err() error {
	if f.Code == "" {
		return nil
	}
	return &router.Error{Code: f.Code, Message: f.Message}
}

// newFrameEncoder returns an encoder that passes an output on byte for byte.
func newFrameEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
