package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
)

// Confirmation is embedded in the input of a procedure that is behind the gate.
// Only its methods read Confirm, which counts for nothing where a person must approve.
type Confirmation struct {
	Confirm bool `json:"confirm,omitempty" jsonschema_description:"Set to true to go ahead after a result with requiresConfirmation."`
	// Shown stays out of the audit log, as it may be the digest of a password.
	Shown string `json:"shown,omitempty" audit:"length" jsonschema_description:"That result's, to confirm nothing else."`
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

// Hold returns a preview if the console line must wait for a confirmation. Call
// it before changing anything, since a call that asks a person runs twice.
// details tell that person what the line does not show, such as what a file holds.
func (c Confirmation) Hold(ctx context.Context, line string, details ...string) (Preview, bool) {
	finding, found := Check(line)
	if !found {
		return Preview{}, false
	}
	return c.HoldFor(ctx, finding, line, details...)
}

// HoldFor is [Confirmation.Hold] for a line whose danger the handler has found by itself.
func (c Confirmation) HoldFor(ctx context.Context, finding Finding, line string, details ...string) (Preview, bool) {
	shown := digest(finding, line, details)
	allowed, hint := c.Confirm, "If this is intended, repeat the call with confirm: true."
	if allowed && c.Shown != "" && c.Shown != shown {
		allowed, hint = false, "What it would run has changed since it was shown. If this is intended too, repeat the call with this result's shown."
	}
	if a, needed := ctx.Value(approvalKey{}).(approval); needed {
		allowed, hint = a.ask(ctx, finding, line, details)
	}
	if allowed {
		return Preview{}, false
	}
	return Preview{RequiresConfirmation: true, Action: finding.Command, Reason: finding.Reason, Hint: "Nothing was sent. " + hint, Command: line, Shown: shown}, true
}

func digest(finding Finding, line string, details []string) string {
	about := cmp.Or(finding.Evidence, fmt.Sprintf("%q %q", finding.Reason, details))
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", line, about))
	return fmt.Sprintf("%x", sum[:8])
}
