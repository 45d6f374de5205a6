package gate

import "context"

// Confirmation is embedded in the input of a procedure that is behind the gate.
// Only its methods read Confirm, which counts for nothing where a person must approve.
type Confirmation struct {
	Confirm bool `json:"confirm,omitempty" jsonschema_description:"Set to true to go ahead after a result with requiresConfirmation."`
}

// Preview is embedded in the result of a procedure that is behind the gate.
type Preview struct {
	RequiresConfirmation bool   `json:"requiresConfirmation,omitempty" jsonschema_description:"Nothing was done; see reason and hint."`
	Action               string `json:"action,omitempty"`
	Reason               string `json:"reason,omitempty"`
	Hint                 string `json:"hint,omitempty"`
	Command              string `json:"command,omitempty"`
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
	allowed, hint := c.Confirm, "If this is intended, repeat the call with confirm: true."
	if a, needed := ctx.Value(approvalKey{}).(approval); needed {
		allowed, hint = a.ask(ctx, finding, line, details)
	}
	if allowed {
		return Preview{}, false
	}
	return Preview{RequiresConfirmation: true, Action: finding.Command, Reason: finding.Reason, Hint: "Nothing was sent. " + hint, Command: line}, true
}
