package plugin

import (
	"context"
	"encoding/json"
)

// Output is what a console line printed, with bytes that are not UTF-8 replaced.
type Output struct {
	Text      string
	Truncated bool // the plugin did not capture all of it; RCON carries all of it
	// Missing says, where Truncated is set, which part is missing and why.
	Missing string
	Via     Carrier
}

// Console runs a line on the best carrier.
func (l *Link) Console(ctx context.Context, line string) (Output, error) {
	if err := CheckLine(line); err != nil {
		return Output{Via: ViaNone}, err
	}
	outputs, err := l.console(ctx, line)
	if err != nil {
		return Output{Via: ViaNone}, err
	}
	return outputs[0], nil
}

// RCON runs a line over RCON, and returns all that it printed.
func (l *Link) RCON(ctx context.Context, line string) (string, error) {
	if err := CheckLine(line); err != nil {
		return "", err
	}
	if l.remote == nil {
		return "", unreachablef("RCON is off, because there is no RCON password. To turn it on, %s.", enableRCON)
	}
	ctx, cancel := withDefaultTimeout(ctx)
	defer cancel()
	return first(l.remote.exec(ctx, line))
}

// console runs lines in order, in one round trip.
func (l *Link) console(ctx context.Context, lines ...string) ([]Output, error) {
	return l.consoleBy(ctx, (*remote).exec, lines)
}

// look is console for lines that change nothing, so their outcome is never in doubt.
func (l *Link) look(ctx context.Context, lines ...string) ([]Output, error) {
	outputs, err := l.consoleBy(ctx, (*remote).execPacked, lines)
	return outputs, changedNothing(err)
}

func (l *Link) consoleBy(ctx context.Context, exec func(*remote, context.Context, ...string) ([]string, error), lines []string) ([]Output, error) {
	return carry(ctx, l, job[[]Output]{
		overSocket: func(ctx context.Context, a *attempt) ([]Output, error) { return a.console(ctx, lines...) },
		overRCON: func(ctx context.Context, r *remote) ([]Output, error) {
			replies, err := exec(r, ctx, lines...)
			outputs := make([]Output, len(replies))
			for i, text := range replies {
				outputs[i] = Output{Text: text, Via: ViaRCON}
			}
			return outputs, err
		},
	})
}

type consoleData struct {
	Command     string `json:"command"`
	Output      string `json:"output"`
	Truncated   bool   `json:"truncated,omitempty"`
	Interrupted bool   `json:"interrupted,omitempty"`
	Hint        string `json:"hint,omitempty"`
}

func (l *Link) sendConsole(ctx context.Context, payload json.RawMessage) (Reply, error) {
	line, err := stringField(payload, "command")
	if err != nil {
		return Reply{}, err
	}
	output, err := l.Console(ctx, line)
	if err != nil {
		return Reply{}, err
	}
	data := consoleData{Command: line, Output: output.Text, Truncated: output.Truncated}
	if output.Truncated {
		data.Hint = output.Missing + " rcon_exec returns all of it."
	}
	return Reply{OK: true, Data: mustMarshal(data), Via: output.Via}, nil
}
