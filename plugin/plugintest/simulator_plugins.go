package plugintest

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

const (
	simulatedVersion = "simulated"
	pluginsFolder    = "addons/sourcemod/plugins"
)

// stockPlugins have no files: the simulator itself answers their commands.
var stockPlugins = map[string]string{
	"basebans.smx": "Basic Ban Commands", "basechat.smx": "Basic Chat",
	"basecomm.smx": "Basic Comm Control", "basecommands.smx": "Basic Commands",
	plugin.BridgeFile: "MCP Bridge",
}

type loadedPlugin = plugin.PluginInfo

// FailLoad makes every later load of a plugin's file, such as "x.smx", fail for
// this reason. An empty reason ends that.
func (s *Simulator) FailLoad(file, reason string) {
	defer s.lock()()
	s.loadFailures[file] = reason
}

// loadPlugins is the start of a map: plugins whose files are gone are unloaded,
// and new files are loaded, except under disabled and optional.
func (s *Simulator) loadPlugins() {
	if s.loadsLocked {
		return
	}
	s.plugins = slices.DeleteFunc(s.plugins, func(p *loadedPlugin) bool { return !s.hasPluginFile(p.File) })
	files := []string{"basebans.smx", "basechat.smx", "basecomm.smx", "basecommands.smx", plugin.BridgeFile}
	_ = fs.WalkDir(s.folder(pluginsFolder), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "disabled" || entry.Name() == "optional") {
			return fs.SkipDir
		}
		if path.Ext(file) == ".smx" {
			files = append(files, file)
		}
		return nil
	})
	for _, file := range files {
		if s.findPlugin(file) != nil || file == plugin.BridgeFile && s.options.NoBridge {
			continue
		}
		if reason := s.load(file); reason != "" {
			s.plugins = append(s.plugins, &loadedPlugin{File: file, Status: "failed", Reason: reason})
		}
	}
}

func (s *Simulator) hasPluginFile(file string) bool {
	_, err := fs.Stat(s.folder(pluginsFolder), file)
	return err == nil || stockPlugins[file] != ""
}

// hasBadHeader is true of a file that starts with a NUL. Any other stands in for a plugin.
func (s *Simulator) hasBadHeader(file string) bool {
	data, _ := fs.ReadFile(s.folder(pluginsFolder), file)
	return len(data) > 0 && data[0] == 0
}

// findPlugin takes a file or a place in the list.
func (s *Simulator) findPlugin(name string) *loadedPlugin {
	for i, p := range s.plugins {
		if p.File == name || i+1 == number(name) {
			return p
		}
	}
	return nil
}

func (s *Simulator) load(file string) (failure string) {
	s.unload(file)
	switch {
	case s.loadsLocked:
		return "There is a global plugin loading lock in effect"
	case !s.hasPluginFile(file):
		return "Unable to open file"
	case s.hasBadHeader(file):
		return "Unable to load plugin (bad header)"
	case s.loadFailures[file] != "":
		return s.loadFailures[file]
	case file == plugin.BridgeFile:
		s.loadBridge()
	}
	p := &loadedPlugin{File: file, Name: stockPlugins[file], Status: "running"}
	if p.Name != "" {
		p.Version = simulatedVersion
	}
	s.plugins = append(s.plugins, p)
	return ""
}

func (s *Simulator) unload(file string) {
	s.plugins = slices.DeleteFunc(s.plugins, func(p *loadedPlugin) bool { return p.File == file })
	if file == plugin.BridgeFile {
		s.unloadBridge()
	}
}

func (s *Simulator) sm(args []string) string {
	switch menu, op := arg(args, 0), arg(args, 1); {
	case menu == "version":
		return " SourceMod Version Information:\n    SourceMod Version: " + simulatedVersion + "\n"
	case menu == "plugins" && op == "list":
		return s.listPlugins()
	case menu == "plugins" && op == "load_lock":
		s.loadsLocked = true
		return "[SM] Loading is now locked; no plugins will be loaded or re-loaded.\n"
	case menu == "plugins" && op == "load_unlock":
		s.loadsLocked = false
		return "[SM] The loading lock is no longer in effect.\n"
	case menu == "plugins" && len(args) > 2:
		return s.pluginsOp(op, withSuffix(args[2]))
	case menu == "exts" && s.dialer == nil:
		return "[SM] No extensions are loaded.\n"
	case menu == "exts" && op == "list":
		return "[SM] Displaying 1 extension:\n[01] Socket (" + simulatedVersion + "): Sockets for plugins\n"
	case menu == "exts" && op == "info":
		return " File: socket.ext.so\n Loaded: Yes (version " + simulatedVersion + ")\n Name: Socket (Sockets for plugins)\n"
	}
	return "SourceMod Menu:\n"
}

func withSuffix(name string) string {
	if path.Ext(name) == "" && number(name) == 0 {
		return name + ".smx"
	}
	return name
}

func (s *Simulator) pluginsOp(op, file string) string {
	p := s.findPlugin(file)
	switch {
	case op == "load" && p != nil && p.Reason == "":
		return fmt.Sprintf("[SM] Plugin %s is already loaded.\n", file)
	case op == "load":
		if reason := s.load(file); reason != "" {
			return fmt.Sprintf("[SM] Plugin %s failed to load: %s.\n", file, reason)
		}
		return fmt.Sprintf("[SM] Loaded plugin %s successfully.\n", file)
	case p == nil:
		return fmt.Sprintf("[SM] Plugin %s is not loaded.\n", file)
	case op == "unload":
		s.unload(p.File)
		return fmt.Sprintf("[SM] Plugin %s unloaded successfully.\n", title(p))
	case op == "reload":
		printed := fmt.Sprintf("[SM] Plugin %s reloaded successfully.\n", title(p))
		if reason := s.load(p.File); reason != "" {
			return fmt.Sprintf("[SM] Plugin %s failed to reload: %s.\n%s", p.File, reason, printed)
		}
		return printed
	case p.Reason != "":
		return fmt.Sprintf("  Filename: %s\n  Error: %s\n", p.File, p.Reason)
	case p.Name != "":
		return fmt.Sprintf("  Filename: %s\n  Title: %s\n  Version: %s\n  Status: running\n", p.File, p.Name, p.Version)
	}
	return fmt.Sprintf("  Filename: %s\n  Status: running\n", p.File)
}

func title(p *loadedPlugin) string {
	if p.Name == "" {
		return p.File
	}
	return p.Name
}

func (s *Simulator) listPlugins() string {
	var list, failures strings.Builder
	fmt.Fprintf(&list, "[SM] Listing %d plugins:\n", len(s.plugins))
	for i, p := range s.plugins {
		if p.Reason == "" {
			fmt.Fprintf(&list, "  %d \"%s\"\n", i+1, title(p))
			continue
		}
		fmt.Fprintf(&list, "  %d <Failed> \"%s\"\n", i+1, p.File)
		fmt.Fprintf(&failures, "%s: %s\n", p.File, p.Reason)
	}
	if failures.Len() > 0 {
		list.WriteString("Errors:\n" + failures.String())
	}
	return list.String()
}

func (s *Simulator) describeRunning([]string) string {
	var text strings.Builder
	for i, p := range s.plugins {
		if p.Reason == "" {
			fmt.Fprintf(&text, "[MCP] Plugin %d\n%s", i+1, s.pluginsOp("info", p.File))
		}
	}
	return text.String()
}
