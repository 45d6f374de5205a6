package gate

import (
	"context"
	"strings"
)

// Confirmation is embedded in the input of a procedure that is behind the gate.
// Only its methods read Confirm, which counts for nothing where a person must approve.
type Confirmation struct {
	Confirm bool `json:"confirm,omitempty" jsonschema_description:"Set to true to go ahead after a result with requiresConfirmation."`
	// Shown stays out of the audit log, as it may be the digest of a password.
	Shown string `json:"shown,omitempty" audit:"length" jsonschema_description:"That result's, to confirm nothing else."`
}

type gatedInput interface{ confirmation() Confirmation }

func (c Confirmation) confirmation() Confirmation { return c }

// Or returns the confirmation in another procedure's input, if c gives none.
func (c Confirmation) Or(input any) Confirmation {
	if other, gated := input.(gatedInput); gated && !c.Confirm {
		return other.confirmation()
	}
	return c
}

// Preview is embedded in the result of a procedure that is behind the gate.
type Preview struct {
	RequiresConfirmation bool   `json:"requiresConfirmation,omitempty" jsonschema_description:"Nothing was done; see reason and hint."`
	Action               string `json:"action,omitempty"`
	Reason               string `json:"reason,omitempty"`
	Hint                 string `json:"hint,omitempty"`
	Command              string `json:"command,omitempty"`
	// Shown is a digest of what is asked about.
	Shown string `json:"shown,omitempty"`
}

// NothingSent begins every hint. In a rehearsal the gate adds no more to it.
const NothingSent = "Nothing was sent."

// Hold returns a preview if the console line must wait for a confirmation. Call
// it on every path, before changing anything: a call that asks a person runs
// twice, and one that is rehearsed must end here.
// details tell that person what the line does not show, such as what a file holds.
func (c Confirmation) Hold(ctx context.Context, line string, details ...string) (Preview, bool) {
	finding, _ := Check(line)
	return c.HoldFor(ctx, finding, line, details...)
}

// HoldFor is [Confirmation.Hold] for a line whose danger the handler has looked
// for by itself. The zero finding means that there is none.
func (c Confirmation) HoldFor(ctx context.Context, finding Finding, line string, details ...string) (Preview, bool) {
	if finding == (Finding{}) {
		return Preview{}, noteIfRehearsing(ctx, nil)
	}
	server, _ := ctx.Value(serverKey{}).(string)
	risk := Risk{Finding: finding, Server: server, Line: line, Details: details}
	return c.hold(ctx, risk, []Risk{risk}, func() question { return questionAbout(risk) })
}

// HoldAll is [Confirmation.Hold] for a procedure that makes other calls, which it
// has rehearsed. wish completes the sentence "An agent wants to".
func (c Confirmation) HoldAll(ctx context.Context, wish string, risks []Risk) (Preview, bool) {
	if len(risks) == 0 {
		return Preview{}, noteIfRehearsing(ctx, nil)
	}
	return c.hold(ctx, sumUp(risks), risks, func() question { return questionAboutAll(wish, risks) })
}

// hold decides about risks, which whole stands for in the preview.
func (c Confirmation) hold(ctx context.Context, whole Risk, risks []Risk, toAsk func() question) (Preview, bool) {
	shown := whole.digest()
	consent, hasConsent := ctx.Value(consentKey{}).(Consent)
	person, needsPerson := ctx.Value(approvalKey{}).(approval)
	allowed, hint := false, ""
	switch {
	case noteIfRehearsing(ctx, risks):
	case hasConsent:
		allowed, hint = consent.covers(risks), "What it would run has changed since it was confirmed."
	case needsPerson:
		allowed, hint = person.ask(ctx, toAsk())
	case c.Confirm && c.Shown != "" && c.Shown != shown:
		hint = "What it would run has changed since it was shown. If this is intended too, repeat the call with this result's shown."
	default:
		allowed, hint = c.Confirm, "If this is intended, repeat the call with confirm: true."
	}
	if allowed {
		return Preview{}, false
	}
	return Preview{
		RequiresConfirmation: true, Action: whole.Command, Reason: whole.Reason,
		Hint: strings.TrimSpace(NothingSent + " " + hint), Command: whole.Line, Shown: shown,
	}, true
}
