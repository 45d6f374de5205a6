package plugins

import (
	"cmp"
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// bridgeGuard loads the bridge whenever it is not running.
const bridgeGuard = `#include <sourcemod>

public void OnPluginStart()
{
	CreateTimer(0.5, KeepBridgeLoaded, _, TIMER_REPEAT);
}

Action KeepBridgeLoaded(Handle timer)
{
	Handle bridge = FindPluginByFile("` + plugin.BridgeFile + `");
	if (bridge == null || GetPluginStatus(bridge) != Plugin_Running)
	{
		ServerCommand("sm plugins load ` + plugin.BridgeFile + `");
	}
	return Plugin_Continue;
}
`

// guardBridge makes a rollback of the bridge possible where it is the only way
// into the game: we can restore its file, and a scratch script then loads it.
func (t Tools) guardBridge(ctx context.Context) (release func(), err error) {
	guard, err := t.scripts.Run(ctx, "Loads the bridge again if an update of it fails.", bridgeGuard)
	if err != nil {
		return nil, err
	}
	if !guard.Load.OK {
		return nil, router.Errorf(router.PreconditionFailed, "the bridge is left as it is, because without RCON its rollback needs a scratch script, which did not run: %s",
			cmp.Or(guard.Load.Reason, guard.Build.Raw))
	}
	return func() {
		// If the bridge is still away, the script runs on until it has brought it back.
		_, _ = t.scripts.Kill(context.WithoutCancel(ctx), guard.Info)
	}, nil
}
