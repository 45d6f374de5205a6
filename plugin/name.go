package plugin

import (
	"path"
	"regexp"
	"strings"
)

// BridgeFile is the bridge plugin's [Name].
const BridgeFile = "mcp_bridge.smx"

// ScratchPrefix starts the name of each throw-away plugin, and of the files that go with one.
const ScratchPrefix = "mcp_scratch_"

// maxNameBytes is the size of SourceMod's buffer for a plugin's name.
const maxNameBytes = 255

// A Name is SourceMod's name for a plugin: its file under the plugins folder,
// with forward slashes and .smx, such as "basechat.smx" or "fun/[TF2] Hats.smx".
type Name string

var (
	pluginsFolder = regexp.MustCompile(`(?i)^(?:(?:.*/)?(?:addons/[^/]+|sourcemod)/)?plugins/`)
	sourceFolder  = regexp.MustCompile(`(?i)^(?:.*/)?scripting/(?:.*/)?([^/]+\.sp)$`)
	pluginSuffix  = regexp.MustCompile(`(?i)\.(?:smx|sp)$`)
	rootedPath    = regexp.MustCompile(`^(?:[A-Za-z]:)?/`)
)

// ParseName reads a plugin's name in any spelling: with .smx, .sp or neither,
// with either kind of slash, and with or without the path to the plugins or
// scripting folder. Text that can name no plugin is refused with [ErrInvalid].
func ParseName(text string) (Name, error) {
	file := path.Clean(withSlashes(strings.TrimSpace(text)))
	file = sourceFolder.ReplaceAllString(pluginsFolder.ReplaceAllString(file, ""), "$1")
	name, err := nameOfFile(file)
	switch {
	case err != nil:
		return "", err
	case strings.HasSuffix(withSlashes(text), "/"):
		return "", invalidf("%q names a folder, not a plugin", text)
	case rootedPath.MatchString(file) || strings.Contains(string(name), ".."): // SourceMod refuses two dots anywhere
		return "", invalidf("%q is not the name of a file in the plugins folder", text)
	}
	return name, nil
}

// nameOfFile is for a path that is known to start at the plugins folder. It
// refuses a semicolon although quotes would tame it, because the older plugin
// adds none.
func nameOfFile(file string) (Name, error) {
	if _, err := Quote(file); err != nil {
		return "", invalidf("the plugin's name is refused: %w", err)
	}
	file = path.Clean(withSlashes(file))
	stem := pluginSuffix.ReplaceAllString(file, "")
	name := Name(stem + ".smx")
	switch _, base := path.Split(stem); {
	case file == "." || strings.TrimSpace(base) == "":
		return "", invalidf("the plugin's name is empty")
	case strings.Contains(file, ";"):
		return "", invalidf("a plugin's name cannot hold a semicolon")
	case len(name) > maxNameBytes:
		return "", invalidf("the plugin's name is too long: it is %d bytes, and SourceMod's limit is %d bytes", len(name), maxNameBytes)
	}
	return name, nil
}

// Stem returns the name without its subfolder and .smx.
func (n Name) Stem() string { return strings.TrimSuffix(path.Base(string(n)), ".smx") }

// Matches reports whether n can mean the plugin that SourceMod lists or logs as
// file. Case does not count, and n may leave out the subfolders at the start.
// So one name can match several plugins: prefer the one that it equals.
func (n Name) Matches(file string) bool {
	return n != "" && strings.HasSuffix("/"+strings.ToLower(withSlashes(file)), "/"+strings.ToLower(string(n)))
}

// withSlashes undoes what SourceMod does to a path on Windows.
func withSlashes(file string) string { return strings.ReplaceAll(file, `\`, "/") }
