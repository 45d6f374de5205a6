package gate

// Confirmation is embedded in the input of a procedure that is behind the gate.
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

// Hold returns a preview if the console line must wait for a confirmation.
func (c Confirmation) Hold(line string) (Preview, bool) {
	if c.Confirm {
		return Preview{}, false
	}
	finding, found := Check(line)
	if !found {
		return Preview{}, false
	}
	return PreviewOf(finding, line), true
}

// PreviewOf is the result of a call that a finding holds back.
func PreviewOf(finding Finding, line string) Preview {
	return Preview{
		RequiresConfirmation: true,
		Action:               finding.Command,
		Reason:               finding.Reason,
		Hint:                 "Nothing was sent. If this is intended, repeat the call with confirm: true.",
		Command:              line,
	}
}
