package plugin

import "context"

// change puts each op between two looks at the plugin.
func (r *remote) change(ctx context.Context, file Name, ops []string) ([]PluginChange, error) {
	commands := []string{pluginsCommand("info", file)}
	for _, op := range ops {
		commands = append(commands, pluginsCommand(op, file), commands[0])
	}
	replies, err := r.exec(ctx, commands...)
	if err != nil {
		return nil, err
	}
	changes := make([]PluginChange, len(ops))
	for i, op := range ops {
		changes[i] = judge(op, file, replies[2*i], Output{Text: replies[2*i+1], Via: ViaRCON}, replies[2*i+2])
	}
	return changes, nil
}
