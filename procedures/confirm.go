package procedures

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gate"
)

// confirmation is embedded in the input of a procedure that is behind the gate.
type confirmation struct {
	Confirm bool `json:"confirm,omitempty" jsonschema_description:"Set to true to go ahead after a result with requiresConfirmation."`
}

// preview is embedded in the result of a procedure that is behind the gate.
type preview struct {
	RequiresConfirmation bool   `json:"requiresConfirmation,omitempty" jsonschema_description:"Nothing was done; see reason and hint."`
	Action               string `json:"action,omitempty"`
	Reason               string `json:"reason,omitempty"`
	Hint                 string `json:"hint,omitempty"`
	Command              string `json:"command,omitempty"`
}

// hold returns a preview if the console line must wait for a confirmation.
func (c confirmation) hold(line string) (preview, bool) {
	if c.Confirm {
		return preview{}, false
	}
	finding, found := gate.Check(line)
	if !found {
		return preview{}, false
	}
	return previewOf(finding, line), true
}

func previewOf(finding gate.Finding, line string) preview {
	return preview{
		RequiresConfirmation: true,
		Action:               finding.Command,
		Reason:               finding.Reason,
		Hint:                 "Nothing was sent. If this is intended, repeat the call with confirm: true.",
		Command:              line,
	}
}
