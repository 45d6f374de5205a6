package plugin

import "context"

// olderOutputBytes is where the older plugin cuts output, without saying so.
const olderOutputBytes = 4095

func (a *attempt) console(ctx context.Context, lines ...string) ([]Output, error) {
	intents := make([]intent, len(lines))
	for i, line := range lines {
		intents[i] = newIntent(ActionConsole, mustMarshal(map[string]string{"command": line}))
	}
	replies, err := a.send(ctx, intents...)
	if err != nil {
		return nil, err
	}
	outputs := make([]Output, len(replies))
	for i, reply := range replies {
		var data consoleData
		if err := reply.decode(&data); err != nil {
			return nil, err
		}
		outputs[i] = a.output(data)
	}
	return outputs, nil
}

func (p *peer) output(data consoleData) Output {
	output := Output{Text: data.Output, Via: ViaSocket}
	switch {
	case data.Interrupted:
		output.Missing = "What was printed after a plugin called ServerCommandEx is missing, because that call ends the bridge plugin's own capture."
	case data.Truncated || p.older && len(data.Output) >= olderOutputBytes:
		output.Missing = "The output was cut where the bridge plugin's buffer ends."
	}
	output.Truncated = output.Missing != ""
	return output
}
