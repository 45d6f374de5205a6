package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
)

// checkInstallation checks what the files show, whether or not the game runs.
func (i *inspection) checkInstallation(ctx context.Context) []Check {
	if !i.Paths.Local() {
		return []Check{warned("folders",
			"No game folder is configured, so there are no tools for files, compiling, scripts or error logs.",
			"Set paths.gameRoot if the game is on this machine, or else remote.url. "+runInit+" to write a config that has it.")}
	}
	checks := []Check{
		i.checkFolder(ctx, "scripting folder", "paths.scriptingDir", i.Paths.Scripting),
		i.checkFolder(ctx, "plugins folder", "paths.pluginsDir", i.Paths.Plugins),
		i.checkFolder(ctx, "cfg folder", "paths.cfgDir", i.Paths.Cfg),
		i.checkLogs(ctx),
		i.checkCompiler(ctx),
		i.checkBridge(ctx),
		i.checkCarriers(ctx),
	}
	if i.SocketPort != 0 && i.hasSocketExtension(ctx) {
		checks = append(checks, i.checkTokens(ctx))
		checks = append(checks, i.checkOtherInstances(ctx)...)
	}
	return checks
}

func (i *inspection) checkFolder(ctx context.Context, name, key, dir string) Check {
	if dir == "" {
		return warned(name, "It is not configured.", "Set paths.gameRoot or "+key+".")
	}
	switch err := i.machine.tryFolder(ctx, dir); {
	case errors.Is(err, fs.ErrNotExist):
		return failed(name, dir+" does not exist.", "Set paths.gameRoot to the folder that holds addons and cfg, or set "+key+".")
	case errors.Is(err, gamefs.ErrNotFolder):
		return failed(name, dir+" is a file.", "Set "+key+" to a folder.")
	case err != nil:
		return failed(name, fmt.Sprintf("%s cannot be used: %v.", dir, err), "Run sourcemod-mcp as the game's user, or let this user read, write and delete files there.")
	}
	return passed(name, dir)
}

// tryFolder lists a folder, and makes and deletes a file in it.
func (m machine) tryFolder(ctx context.Context, dir string) error {
	if _, err := m.List(ctx, gamefs.At(dir)); err != nil {
		return err
	}
	probe := gamefs.At(dir).Child(gamefs.TempName())
	if err := gamefs.WriteFile(ctx, m, probe, nil, gamefs.WriteOptions{Unsynced: true}); err != nil {
		return err
	}
	return m.Remove(ctx, probe)
}

// checkLogs looks for what would hide every runtime error.
func (i *inspection) checkLogs(ctx context.Context) Check {
	const name, unseen = "error logs", " No runtime error can be seen."
	if i.Paths.SourceMod == "" {
		return warned(name, "SourceMod's folder is not known."+unseen, "Set paths.gameRoot.")
	}
	dir := gamefs.Join(i.Paths.SourceMod, "logs")
	switch _, err := i.FS.List(ctx, gamefs.At(dir)); {
	case errors.Is(err, fs.ErrNotExist):
		return warned(name, dir+" does not exist."+unseen, "Make it, for the game's user. If SourceMod is elsewhere, set paths.scriptingDir and paths.pluginsDir.")
	case err != nil:
		return failed(name, fmt.Sprintf("%v.%s", err, unseen), "Run sourcemod-mcp as the game's user, or let this user read that folder.")
	}
	coreCfg := gamefs.Join(i.Paths.SourceMod, "configs/core.cfg")
	if errorlog.LoggingIsOff(ctx, i.machine, i.Paths.SourceMod) {
		return warned(name, "SourceMod's logging is off."+unseen, `Set "Logging" to "on" in `+coreCfg+", and restart the game.")
	}
	return passed(name, dir)
}

func (i *inspection) checkCompiler(ctx context.Context) Check {
	const fix = "Put SourceMod's whole scripting folder in place, or set compiler.spcompBin."
	build, err := i.Compiler.Compile(ctx, spcomp.Job{Source: "doctor.sp", Text: "#include <sourcemod>\npublic void OnPluginStart() {}\n"})
	switch {
	case err != nil && i.Remote != nil:
		return failed("compiler", err.Error(), "")
	case err != nil:
		return failed("compiler", err.Error(), fix)
	case !build.OK:
		return failed("compiler", "An empty plugin does not compile: "+strings.TrimSpace(build.Raw), fix)
	}
	if warning, found := tooNew(build); found {
		return warned("compiler", warning, "")
	}
	return passed("compiler", i.Paths.Spcomp)
}

func tooNew(build spcomp.Build) (warning string, found bool) {
	if len(build.Warnings) == 0 || !strings.HasPrefix(build.Warnings[0].Message, spcomp.TooNew) {
		return "", false
	}
	return "T" + build.Warnings[0].Message[1:] + ".", true
}

func (i *inspection) checkBridge(ctx context.Context) Check {
	const name, renew = "bridge plugin", runInit + " to renew it, then `sm plugins reload mcp_bridge` on the server."
	if i.Paths.Plugins == "" {
		return warned(name, "It cannot be looked for without the plugins folder.", "Set paths.gameRoot or paths.pluginsDir.")
	}
	binary := gamefs.Join(i.Paths.Plugins, plugin.BridgeFile)
	if !i.machine.exists(ctx, binary) {
		return failed(name, plugin.BridgeFile+" is not in the plugins folder.", runInit+" to install it.")
	}
	for source, ours := range bridgeSources() {
		switch theirs, err := i.machine.read(ctx, gamefs.Join(i.Paths.Scripting, source)); {
		case err != nil:
			return warned(name, source+" cannot be read in the scripting folder, so the plugin may be another version's.", renew)
		case !bytes.Equal(theirs, ours):
			return warned(name, source+" is not this version's.", renew)
		}
	}
	return passed(name, binary)
}

// checkCarriers tells whether the config gives any way to reach the game.
func (i *inspection) checkCarriers(ctx context.Context) Check {
	const name = "carriers"
	theirs, socket := i.instance.password(), i.SocketPort != 0 && i.hasSocketExtension(ctx)
	switch {
	case i.RCONPassword == "" && socket:
		return warned(name, "The config has no RCON password, so rcon_exec is off, and a hibernating server may not answer.", i.howToGivePassword(ctx))
	case i.RCONPassword == "":
		return failed(name, "There is neither an RCON password in the config nor a socket extension, so the game cannot be reached.", i.howToGivePassword(ctx))
	case theirs.file != "" && theirs.value != i.RCONPassword:
		return warned(name, "The RCON password in use here is not the one in "+theirs.file+".", "Make rcon.password (or SM_RCON_PASSWORD) match rcon_password.")
	case socket && i.ping.Socket == "unavailable":
		return warned(name, "The game has socket.ext, but the plugin finds no SocketCreate, so calls go over RCON.",
			"See `sm exts list` on the server: the extension did not load, or is another of the same name.")
	case socket:
		return passed(name, "The config has an RCON password, and the game a socket extension.")
	}
	return passed(name, "The config has an RCON password.")
}

func (i *inspection) howToGivePassword(ctx context.Context) string {
	if theirs := i.instance.password(); theirs.value != "" {
		return "Copy the value of rcon_password in " + theirs.file + " to rcon.password in the config."
	}
	return "If the game gets a password from its command line or its container, put it in the config as rcon.password, or in SM_RCON_PASSWORD. " +
		`If it has none, add the line rcon_password "A-LONG-SECRET" to ` + i.cfgs.placeToEdit(ctx, i.instance.serverCfg) + " first."
}

func (i *inspection) hasSocketExtension(ctx context.Context) bool {
	return i.Paths.SourceMod != "" && slices.ContainsFunc([]string{"extensions", "extensions/x64"}, func(dir string) bool {
		return slices.ContainsFunc(i.machine.names(ctx, gamefs.Join(i.Paths.SourceMod, dir)), func(file string) bool {
			return strings.HasPrefix(file, "socket.ext.")
		})
	})
}

func (i *inspection) checkTokens(ctx context.Context) Check {
	const name = "link tokens"
	file, none := gamefs.Join(i.Paths.SourceMod, tokensFile), plugin.Tokens{}
	switch theirs, err := i.machine.readTokens(ctx, i.Paths.SourceMod); {
	case err != nil:
		return warned(name, err.Error(), "Run doctor as the game's user to compare them.")
	case i.Tokens == none && theirs != none:
		return failed(name, "The game has tokens, and the config has none.", "Copy them from "+file+" to socket.pluginToken and socket.serverToken.")
	case i.Tokens != theirs:
		return failed(name, file+" does not hold the config's tokens.", runInit+" to write them.")
	case i.Tokens == none:
		return warned(name, "There are none, so any program on this machine can pose as either end of the socket.",
			"Put two different long secrets in socket.pluginToken and socket.serverToken. "+runInit+" to give them to the game.")
	}
	return passed(name, "The game and the config hold the same.")
}

// checkOtherInstances looks for a server in the same folder whose plugin would dial our port.
func (i *inspection) checkOtherInstances(ctx context.Context) (checks []Check) {
	if !i.instances.several() {
		return nil
	}
	ports := i.machine.readDialledPorts(ctx, i.Paths.GameRoot)
	for _, other := range disagreeing(i.instances.likely, i.instance) {
		if port, _ := other.port(); port != 0 && port != i.RCONPort && ports[ports.fileOf(port)] == i.SocketPort {
			checks = append(checks, warned("instances",
				fmt.Sprintf("%s runs from the same folder, and its plugin dials this config's socket too.", other),
				runInit+" again, and reload the plugin in that instance."))
		}
	}
	return checks
}
