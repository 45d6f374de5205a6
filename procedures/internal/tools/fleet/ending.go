package fleet

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/console"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A verdict is how a call ended.
type verdict int

const (
	succeeded verdict = iota
	failed
	held    // the gate ran nothing
	skipped // it was not made
	unknown // it was cut short, and may have taken effect
)

// An ending is what came of an errand.
type ending struct {
	verdict verdict
	reason  string
	// caution is what a rehearsed tool added to its preview, such as that a map is not installed.
	caution string
	result  json.RawMessage
	err     error
}

func skip(reason string) ending { return ending{verdict: skipped, reason: reason} }

const unknownPrefix = "outcome unknown"

func failure(err error) ending {
	return ending{verdict: failed, reason: router.AsError(err).Message, err: err}
}

// judgeError tells a call that failed from one that may have taken effect.
func judgeError(err error, kind router.Kind) ending {
	end, code := failure(err), router.AsError(err).Code
	switch {
	case strings.HasPrefix(end.reason, unknownPrefix):
		end.verdict = unknown
	case kind == router.KindMutation && (code == router.Timeout || code == router.ClientClosedRequest):
		end.verdict, end.reason = unknown, unknownPrefix+": "+end.reason
	}
	return end
}

// judge reads a result by the fields that all results share. One with no ok is an answer,
// and so a success, unless it has an error, as the status of a game that is down has.
func judge(result json.RawMessage) ending {
	var shared struct {
		OK     *bool                            `json:"ok"`
		Error  string                           `json:"error"`
		Output string                           `json:"output"`
		Data   struct{ Command, Output string } // of an intent
		gate.Preview
	}
	_ = json.Unmarshal(result, &shared) // text has none of them
	lacking := unknownCommand(cmp.Or(shared.Command, shared.Data.Command), cmp.Or(shared.Output, shared.Data.Output))
	switch {
	case lacking != "":
		return ending{verdict: failed, reason: `the game has no command "` + lacking + `"`, result: result}
	case shared.RequiresConfirmation:
		reason := "not run, because it needs a confirmation: " + shared.Reason
		return ending{verdict: held, reason: reason, caution: strings.TrimPrefix(shared.Hint, gate.NothingSent), result: result}
	case shared.OK == nil && shared.Error == "", shared.OK != nil && *shared.OK:
		return ending{verdict: succeeded, result: result}
	case shared.Error == "":
		shared.Error = "its result says ok: false"
	}
	return ending{verdict: failed, reason: shared.Error, result: result}
}

// unknownCommand returns a command of a console line that the game says it lacks. A console
// tool's ok only means that the line was taken, and here nobody reads its output.
func unknownCommand(line, output string) string {
	for _, command := range plugin.Split(line) {
		if name := command.Args[0].Text; console.Lacks(output, name) {
			return name
		}
	}
	return ""
}
