package fleet_test

import (
	"context"
	"slices"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
)

// A gated tool that has a way around its Hold would run when it is only rehearsed.
func TestEveryGatedToolStopsAtTheGateInARehearsal(t *testing.T) {
	t.Parallel()
	n := startNetwork(t, func(c *procedures.Config) { c.Commands = &procedures.Commands{Start: []string{"no-such-program"}} })
	n.putCfg("default", "plain.cfg", "echo rehearsed\n")
	n.putCfg("default", "risky.cfg", "echo rehearsed; quit\n")
	n.putCfg("default", "../addons/sourcemod/configs/admins_simple.ini", "")
	calls := map[string][]args{
		"rcon_exec":    {{"command": "echo rehearsed"}, {"command": "echo rehearsed; quit", "confirm": true}},
		"send_intent":  {{"action": "rehearsed"}, {"action": "record_events", "payload": args{"enabled": false}}, {"action": "console", "payload": args{"command": "echo rehearsed"}}},
		"cvar.set":     {{"name": "hostname", "value": "rehearsed"}},
		"cfg.exec":     {{"name": "plain"}, {"name": "risky", "confirm": true}},
		"moderate":     {{"action": "say", "message": "rehearsed"}, {"action": "gag", "userid": n.games["default"].Join(5, 2, "Spy")}},
		"admins.set":   {{"identity": "[U:1:6]", "flags": "c"}, {"identity": "[U:1:6]", "flags": "z", "confirm": true}},
		"server_power": {{"action": "start", "confirm": true}},
		"schedule.set": {{"name": "a", "cron": "@daily", "tool": "bridge_status"}, {"name": "a", "delete": true}},
		"on_servers":   {{"servers": everyServer, "tool": "write_file", "arguments": args{"path": "rehearsed.sp", "content": ""}, "confirm": true}},
	}
	for _, p := range n.Router().Procedures() {
		if p.IsTool() && gate.Guards(p) && calls[p.Path()] == nil {
			t.Errorf("%s is gated: add a call here for each way through it, and make each reach Hold or HoldFor", p.Path())
		}
		for _, input := range calls[p.Path()] {
			if input["servers"] == nil {
				input["server"] = "default"
			}
			var result args
			var err error
			_, reached := gate.Rehearse(t.Context(), func(ctx context.Context) { result, err = callIn[args](ctx, n.App, p.Path(), input) })
			if !reached || err != nil || result["ok"] != false {
				t.Errorf("%s %v gave %v, %v", p.Path(), input, result, err)
			}
		}
	}
	if n.ran("rehearsed") != "" || slices.Contains(n.games["default"].Actions(), "rehearsed") || len(n.audited("")) > 0 {
		t.Errorf("the game got %q, and the audit log has %v", n.games["default"].Commands(), n.audited(""))
	}
}
