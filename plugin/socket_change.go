package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"
)

// unloadInterval is about one game frame, which is how long SourceMod puts off an
// unload that a plugin asks for.
const unloadInterval = 15 * time.Millisecond

var loadEnded = regexp.MustCompile(`\[SM\] (?:Loaded plugin .* successfully|Plugin .* (?:failed to load|is already loaded))`)

var errBridgeUnloaded = errors.New("the bridge plugin was unloaded")

func (s *socket) change(ctx context.Context, a *attempt, file Name, ops []string) ([]PluginChange, error) {
	info, err := a.pluginInfo(ctx, file)
	if errors.Is(err, ErrOutcomeUnknown) { // of a mere look; nothing has been changed
		err = unreachablef("%s was left as it is, because the bridge plugin stopped answering", file)
	}
	if err != nil {
		return nil, err
	}
	changes := make([]PluginChange, len(ops))
	for i, op := range ops {
		if file == BridgeFile && op != opLoad {
			changes[i], err = s.changeBridge(ctx, a, op, info)
		} else {
			changes[i], info, err = a.change(ctx, op, file, info)
		}
		if err != nil && a.changed {
			err = unknownOutcome(err)
		}
		if err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func (a *attempt) change(ctx context.Context, op string, file Name, infoBefore string) (_ PluginChange, infoAfter string, _ error) {
	steps := []string{op}
	if op == opReload && parsePluginInfo(infoBefore).File != "" {
		// SourceMod's own reload would run in the next frame, where nothing
		// captures the start-up output or the reason for a failure.
		steps = []string{opUnload, opLoad}
	}
	printed := Output{Via: ViaSocket}
	for _, step := range steps {
		output, err := a.plugins(ctx, step, file)
		if err == nil {
			infoAfter, err = a.settledInfo(ctx, step, file)
		}
		if err != nil {
			return PluginChange{}, "", err
		}
		printed.Text += output.Text
		if output.Truncated {
			printed.Truncated, printed.Missing = true, output.Missing
		}
	}
	return judge(op, file, infoBefore, printed, infoAfter), infoAfter, nil
}

// plugins returns only the output: the older plugin's ok says nothing.
func (a *attempt) plugins(ctx context.Context, op string, file Name) (Output, error) {
	reply, err := first(a.send(ctx, newIntent(ActionPlugins, mustMarshal(map[string]string{"op": op, "name": string(file)}))))
	a.changed = a.changed || !errors.Is(err, ErrUnreachable)
	if err != nil {
		return Output{}, err
	}
	data := consoleData{Output: reply.Error}
	_ = json.Unmarshal(reply.Data, &data) // a refusal has no data
	// An earlier bridge does not notice an interruption, but SourceMod ends each load with a line of its own.
	if op == opLoad && !a.older && !data.Truncated && !loadEnded.MatchString(data.Output) {
		data.Interrupted = true
	}
	return a.output(data), nil
}

func (a *attempt) pluginInfo(ctx context.Context, file Name) (string, error) {
	output, err := first(a.console(ctx, pluginsCommand("info", file)))
	return output.Text, err
}

// settledInfo looks at a plugin once an unload that was put off has happened.
func (a *attempt) settledInfo(ctx context.Context, op string, file Name) (string, error) {
	for {
		info, err := a.pluginInfo(ctx, file)
		if err != nil || op != opUnload || parsePluginInfo(info).File == "" {
			return info, err
		}
		if !pause(ctx, unloadInterval) {
			return "", fmt.Errorf("%s is still waiting to be unloaded (%w)", file, ctx.Err())
		}
	}
}

// changeBridge reads the outcome from the connection: it ends when the bridge
// goes, and a new one comes if the new build runs.
func (s *socket) changeBridge(ctx context.Context, a *attempt, op, infoBefore string) (PluginChange, error) {
	output, err := a.plugins(ctx, op, BridgeFile)
	if err != nil && (a.ctx.Err() == nil || errors.Is(err, ErrUnreachable)) {
		return PluginChange{}, err
	}
	select {
	case <-a.ctx.Done():
	case <-ctx.Done():
		return PluginChange{}, fmt.Errorf("the bridge plugin is still connected (%w)", ctx.Err())
	}
	if op == opUnload {
		return PluginChange{OK: true, File: BridgeFile, Output: output.Text, Via: ViaSocket}, nil
	}

	next := s.await(ctx)
	if next == nil {
		return PluginChange{File: BridgeFile, Output: output.Text, Via: ViaSocket,
			Reason: "the bridge plugin did not connect again after the reload; the server's console says why, and `sm plugins load mcp_bridge` there brings it back"}, nil
	}
	infoAfter, err := (&attempt{peer: next}).pluginInfo(ctx, BridgeFile)
	output.Via = ViaSocket
	return judge(op, BridgeFile, infoBefore, output, infoAfter), err
}
