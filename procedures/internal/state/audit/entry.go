package audit

import (
	"encoding/json"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// An Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	OK      Outcome = "ok"
	Failed  Outcome = "failed"  // it ran, and its result says ok: false
	Preview Outcome = "preview" // it asked for confirmation and did nothing
	Refused Outcome = "refused" // the caller was not allowed, or was over a limit
	Errored Outcome = "error"
	Unknown Outcome = "unknown" // it was cut short, and may have taken effect
)

// An Entry is the record of one call.
type Entry struct {
	ID int64     `json:"id"`
	At time.Time `json:"at"`
	// Account is empty for a caller who was not signed in.
	Account   string        `json:"account"`
	Device    string        `json:"device"`
	KeyName   string        `json:"keyName,omitzero"`
	Address   string        `json:"address,omitzero"`
	Server    string        `json:"server,omitzero"`
	Procedure string        `json:"procedure"`
	Input     router.Object `json:"input"`
	Outcome   Outcome       `json:"outcome" validate:"oneof=ok failed preview refused error unknown"`
	Code      router.Code   `json:"code,omitzero"`
	Reason    string        `json:"reason,omitzero"`
	// Schedule names the schedule that made the call, for its creator.
	Schedule string `json:"schedule,omitzero"`
	// Approval is what came of asking a person, if the call did.
	Approval router.Answer `json:"approval,omitzero" validate:"oneof=pending approved declined unreachable"`
	Changes  []FileChange  `json:"changes"`
	// Skipped counts this caller's earlier refusals that came too fast to be recorded.
	Skipped int `json:"skipped,omitzero"`

	accountID string
	runningID int64
}

func isRefusal(err error) bool {
	if err == nil {
		return false
	}
	code := router.AsError(err).Code
	return code == router.Unauthorized || code == router.Forbidden || code == router.TooManyRequests
}

// turnedDown reports whether the call was refused or malformed, and changed no file.
func (e *Entry) turnedDown() bool {
	malformed := e.Code == router.ParseError || e.Code == router.BadRequest || e.Code == router.NotFound
	return (e.Outcome == Refused || malformed) && len(e.Changes) == 0
}

// judge fills in how the call ended.
func (e *Entry) judge(result any, err error) {
	if err == nil {
		e.Outcome, e.Reason = judgeResult(result)
		return
	}
	public := router.AsError(err)
	e.Code, e.Reason = public.Code, public.Message
	switch {
	case isRefusal(err):
		e.Outcome = Refused
	case public.Code == router.Timeout, public.Code == router.ClientClosedRequest:
		e.Outcome = Unknown
	default:
		e.Outcome = Errored
	}
}

// judgeResult reads a result as its caller does, by the fields that all results share.
func judgeResult(result any) (_ Outcome, reason string) {
	verdict := struct {
		OK                   bool   `json:"ok"`
		RequiresConfirmation bool   `json:"requiresConfirmation"`
		Error                string `json:"error"`
	}{OK: true}
	if encoded, err := json.Marshal(result); err == nil {
		// A result that is not an object has no way to report a failure.
		_ = json.Unmarshal(encoded, &verdict)
	}
	switch {
	case verdict.RequiresConfirmation:
		return Preview, ""
	case !verdict.OK:
		return Failed, verdict.Error
	}
	return OK, ""
}
