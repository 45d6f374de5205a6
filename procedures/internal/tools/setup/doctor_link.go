package setup

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

func (i *inspection) checkLink(ctx context.Context) []Check {
	var checks []Check
	if i.status.Responsive {
		checks = append(checks, i.checkOneGame(ctx))
	}
	if i.status.Responsive && !i.status.Older && !isOurBuild(i.ping.Digest) {
		checks = append(checks, warned("link", "The plugin that is running is another version's build.",
			runInit+" if you have not, then `sm plugins reload mcp_bridge` on the server."))
	}
	for _, problem := range i.status.Problems {
		if problem.Code == "rcon_refused" {
			problem.Remedy = i.whereRCONIs(ctx, problem.Remedy)
		}
		if i.status.Responsive && problem.Code != "protocol" {
			checks = append(checks, warned("link", problem.Message+".", problem.Remedy))
		} else {
			checks = append(checks, failed("link", problem.Message+".", problem.Remedy))
		}
	}
	if len(checks) == 0 {
		return []Check{failed("link", "The plugin does not answer.", "Check that the game is running, and try again.")}
	}
	return checks
}

func isOurBuild(digest string) bool {
	source, _ := fs.ReadFile(plugin.Sources(), bridgeSource) // it is embedded
	return bytes.Contains(source, []byte(`BRIDGE_DIGEST "`+digest+`"`))
}

// checkOneGame makes sure that the plugin on the socket is the one that RCON reaches. Each load of it has an id.
func (i *inspection) checkOneGame(ctx context.Context) Check {
	if i.status.Via == plugin.ViaSocket && i.status.RCON && i.ping.Boot != "" {
		if printed, err := i.Link.RCON(ctx, "mcp_bridge_status"); err == nil && !strings.Contains(printed, i.ping.Boot) {
			return failed("link", "The socket and RCON lead to different game servers, so a command could reach either.",
				"Check rcon.port. If several instances run from one folder, run `sourcemod-mcp init` for each, with --rcon-port and a config of its own.")
		}
	}
	carrier := "RCON"
	if i.status.Via == plugin.ViaSocket {
		carrier = "the socket"
	}
	facts := []string{fmt.Sprintf("The plugin answers over %s in %.1f ms", carrier, i.status.RoundTrip.Seconds()*1000)}
	if !i.status.Older {
		facts = append(facts, "plugin "+i.status.PluginVersion, "SourceMod "+i.status.SourceModVersion)
	}
	return passed("link", strings.Join(facts, "; ")+".")
}

// whereRCONIs looks on this machine's other addresses, if the config has one of them.
func (i *inspection) whereRCONIs(ctx context.Context, otherwise string) string {
	if i.Login != nil && i.Login.Tunnel {
		return "Check that the game runs, and that rcon.host and rcon.port are its address as the SSH host sees it. Linux often binds it to 127.0.1.1."
	}
	if i.Login != nil || i.RCONHost != "localhost" && !slices.Contains(ownAddresses(), i.RCONHost) {
		return otherwise
	}
	if host := findListener(ctx, i.RCONPort); host != "" && host != i.RCONHost {
		return fmt.Sprintf("Port %d is open on %s. Set rcon.host to that, or start the game with +ip 0.0.0.0.", i.RCONPort, host)
	}
	return otherwise
}

// checkGameFolder finds out whether the running game sees our plugins folder. It asks SourceMod to load a
// new file of zeros, which needs no bridge and runs nothing. The reason for the refusal tells.
func (i *inspection) checkGameFolder(ctx context.Context) []Check {
	const name = "game folder"
	if !i.gameAnswers() || i.Paths.Plugins == "" || !i.machine.exists(ctx, i.Paths.Plugins) {
		return nil // other checks have said so
	}
	unknown := func(cause any) []Check {
		return []Check{warned(name, fmt.Sprintf("Whether the game runs from these folders could not be told: %v", cause), "Mend that, and run doctor again.")}
	}
	probe := gamefs.At(i.Paths.Plugins).Child("disabled/" + gamefs.TempName() + ".smx")
	if err := gamefs.WriteFile(ctx, i.FS, probe, make([]byte, 32), gamefs.WriteOptions{Unsynced: true}); err != nil {
		return unknown(err)
	}
	defer i.FS.Remove(context.WithoutCancel(ctx), probe) //nolint:errcheck // a later start tidies it away

	switch reply, err := i.Link.Console(ctx, "sm plugins load "+probe.Rel); {
	case err != nil:
		return unknown(err)
	case strings.Contains(reply.Text, "bad header"):
		return []Check{i.checkFoldersBelongTogether(ctx, name)}
	case strings.Contains(reply.Text, "Unable to open file"):
		return []Check{failed(name, fmt.Sprintf("The running game does not see a new file in %s, so that is a copy or another server's folder, and changes there have no effect.", i.Paths.Plugins),
			"Set paths.gameRoot to the folder that the game at "+i.RCONAddress()+" runs from."+i.basePathAdvice(ctx))}
	case strings.Contains(reply.Text, `Unknown command "sm"`):
		return []Check{failed(name, "The game runs without SourceMod.", "Install Metamod and SourceMod in the folder that it runs from, restart it, and see `meta list`.")}
	default:
		return unknown(strings.TrimSpace(reply.Text))
	}
}

// checkFoldersBelongTogether tells whether the proof for the plugins folder holds for the others too.
func (i *inspection) checkFoldersBelongTogether(ctx context.Context, name string) Check {
	seen := "The running game sees " + i.Paths.Plugins
	for _, folder := range []struct{ key, dir, parent, base string }{
		{"paths.pluginsDir", i.Paths.Plugins, i.Paths.SourceMod, "plugins"},
		{"paths.cfgDir", i.Paths.Cfg, i.Paths.GameRoot, "cfg"},
	} {
		usual := gamefs.Join(folder.parent, folder.base)
		if folder.parent != "" && !i.machine.isSame(ctx, folder.dir, usual) {
			return warned(name, fmt.Sprintf("%s, but %s is not %s, so one of those two may not be the game's.", seen, folder.key, usual),
				"Check "+folder.key+" and paths.gameRoot. A container that mounts its folders one by one can be right as it is.")
		}
	}
	return passed(name, seen+".")
}

func (i *inspection) basePathAdvice(ctx context.Context) string {
	base := i.liveValue(ctx, "sm_basepath")
	if base == "" || strings.HasSuffix(i.Paths.SourceMod, gamefs.Join("/", base)) {
		return ""
	}
	return fmt.Sprintf(" Its SourceMod is in %s, so set paths.scriptingDir and paths.pluginsDir to the folders in there.", base)
}

// retryPassword waits out the few seconds that must part two attempts.
func retryPassword(ctx context.Context, link *plugin.Link) {
	for link.RetryPassword() != nil {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
	}
}
