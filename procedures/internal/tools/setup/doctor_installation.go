package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const runInit = "Run `sourcemod-mcp init GAMEDIR`"

// checkInstallation checks what can be seen on disk, whether or not the game runs.
func checkInstallation(ctx context.Context, s *game.Server) []Check {
	if !s.Paths.Local() {
		return []Check{warned("folders",
			"No game folder is configured, so there are no tools for files, compiling, scripts or error logs.",
			"If the game is on this machine, set paths.gameRoot. "+runInit+" to write a config that has it.")}
	}
	checks := []Check{
		checkFolder("scripting folder", "paths.scriptingDir", s.Paths.Scripting),
		checkFolder("plugins folder", "paths.pluginsDir", s.Paths.Plugins),
		checkFolder("cfg folder", "paths.cfgDir", s.Paths.Cfg),
		checkCompiler(ctx, s.Paths),
		checkBridge(s.Paths),
		checkCarriers(s.Settings, s.Paths),
	}
	if hasSocketExtension(s.Paths) && s.SocketPort != 0 {
		checks = append(checks, checkTokens(s.Settings, s.Paths))
	}
	return checks
}

func checkFolder(name, key, dir string) Check {
	if dir == "" {
		return warned(name, "It is not configured.", "Set paths.gameRoot or "+key+".")
	}
	probe, err := os.CreateTemp(dir, ".sourcemod-mcp-doctor-")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return failed(name, dir+" does not exist.", "Set paths.gameRoot to the folder that holds addons and cfg, or set "+key+".")
	case err != nil:
		return failed(name, fmt.Sprintf("%s cannot be written: %v.", dir, errors.Unwrap(err)), "Run sourcemod-mcp as the game's user, or give this user write access.")
	}
	if err := errors.Join(probe.Close(), os.Remove(probe.Name())); err != nil {
		return failed(name, err.Error(), "Give this user the right to delete files there.")
	}
	return passed(name, dir)
}

func checkCompiler(ctx context.Context, paths game.Paths) Check {
	const fix = "Put SourceMod's whole scripting folder in place, or set compiler.spcompBin."
	compiler := &spcomp.Compiler{Bin: paths.Spcomp, ScriptingDir: paths.Scripting}
	build, err := compiler.Compile(ctx, spcomp.Job{Source: "doctor.sp", Text: "#include <sourcemod>\npublic void OnPluginStart() {}\n"})
	switch {
	case err != nil:
		return failed("compiler", err.Error(), fix)
	case !build.OK:
		return failed("compiler", "An empty plugin does not compile: "+strings.TrimSpace(build.Raw), fix)
	}
	return passed("compiler", paths.Spcomp)
}

func checkBridge(paths game.Paths) Check {
	binary := filepath.Join(paths.Plugins, bridgeBinary)
	if !exists(binary) {
		return failed("bridge plugin", bridgeBinary+" is not in the plugins folder.", runInit+" to install it.")
	}
	for name, ours := range bridgeSources() {
		if theirs, err := os.ReadFile(filepath.Join(paths.Scripting, name)); err == nil && !bytes.Equal(theirs, ours) {
			return warned("bridge plugin", name+" is not this version's.", runInit+" to renew it, then `sm plugins reload mcp_bridge` on the server.")
		}
	}
	return passed("bridge plugin", binary)
}

// checkCarriers tells whether the game can be reached at all.
func checkCarriers(server game.Settings, paths game.Paths) Check {
	inCfg, socket := StartupValue(paths, "rcon_password"), hasSocketExtension(paths)
	fix := `Add the line rcon_password "A-LONG-SECRET" to server.cfg, and put the same secret in the config as rcon.password.`
	if inCfg != "" {
		fix = "Copy the value of rcon_password in server.cfg to rcon.password in the config."
	}
	switch {
	case server.RCONPassword != "" && inCfg != "" && inCfg != server.RCONPassword:
		return warned("carriers", "The RCON password in use here is not the one in the server's cfg files.", "Make rcon.password (or SM_RCON_PASSWORD) match rcon_password.")
	case server.RCONPassword != "" && socket:
		return passed("carriers", "RCON, and a socket extension.")
	case server.RCONPassword != "":
		return passed("carriers", "RCON.")
	case socket:
		return warned("carriers", "The config has no RCON password, so rcon_exec is off, and a hibernating server may not answer.", fix)
	}
	return failed("carriers", "There is neither an RCON password in the config nor a socket extension, so the game cannot be reached.", fix)
}

func hasSocketExtension(paths game.Paths) bool {
	return slices.ContainsFunc([]string{"extensions", "extensions/x64"}, func(dir string) bool {
		found, _ := fs.Glob(os.DirFS(paths.SourceMod), dir+"/socket.ext.*")
		return len(found) > 0
	})
}

func checkTokens(server game.Settings, paths game.Paths) Check {
	file := filepath.Join(paths.GameRoot, tokensFile)
	theirs, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return warned("link tokens", err.Error(), "Run doctor as the game's user to compare them.")
	}
	ours := bridgeSettings(server)[tokensFile]
	switch {
	case len(ours) == 0 && len(theirs) > 0:
		return failed("link tokens", "The game has tokens, and the config has none.", "Copy them from "+file+" to socket.pluginToken and socket.serverToken.")
	case !slices.Equal(strings.Fields(string(theirs)), strings.Fields(string(ours))):
		return failed("link tokens", file+" does not hold the config's tokens.", runInit+" to write them.")
	case len(ours) == 0:
		return warned("link tokens", "There are none, so any program on this machine can pose as either end of the socket.",
			"Put two different long secrets in socket.pluginToken and socket.serverToken. "+runInit+" to give them to the game.")
	}
	return passed("link tokens", "The game and the config hold the same.")
}

// StartupValue returns what the cfg files that the game runs by itself leave in a cvar.
func StartupValue(paths game.Paths, cvar string) string {
	files := workspace.New(workspace.Options{Dirs: map[workspace.Root]string{workspace.Cfg: paths.Cfg}})
	// LinuxGSM names the server's cfg after the game.
	for _, serverCfg := range []string{"server.cfg", "tf2server.cfg"} {
		trace, err := cfgfile.NewTree(files).Trace(cvar, cfgfile.Boot{ServerCfg: serverCfg})
		if err == nil && len(trace.Automatic) > 0 {
			return trace.Automatic[len(trace.Automatic)-1].Value
		}
	}
	return ""
}

// CarrierAdvice says what keeps the game from being reached, or is "" if nothing does.
func CarrierAdvice(s *game.Server) string {
	if carriers := checkCarriers(s.Settings, s.Paths); carriers.Status != checkOK {
		return carriers.Detail + " " + carriers.Fix
	}
	return ""
}
